//! Clients whose interceptors change or stand in for the service.

use aws_sdk_dynamodb::{
    Client,
    config::{
        ConfigBag, Intercept, RuntimeComponents,
        interceptors::{BeforeSerializationInterceptorContextMut, FinalizerInterceptorContextMut},
        retry::RetryConfig,
    },
    error::BoxError,
    operation::{
        batch_get_item::BatchGetItemOutput,
        get_item::GetItemOutput,
        put_item::PutItemInput,
        query::{QueryError, QueryOutput},
        scan::ScanOutput,
    },
    types::{AttributeValue, error::ResourceNotFoundException},
};
use aws_smithy_mocks::{MockResponseInterceptor, RuleMode, create_mock_http_client, mock};
use dynamo_entity::{ErrorKind, Item, Result, batch_get, prelude::*};

use super::helpers::failure;
use crate::support::{
    engine::{Engine, table},
    shop::{Order, Shop, User, order, user},
};

/// Stores each `name` backwards, as client-side encryption would store it sealed.
#[derive(Debug)]
struct Mirror;

fn mirror(item: &mut Item) {
    if let Some(AttributeValue::S(name)) = item.get_mut("name") {
        *name = name.chars().rev().collect();
    }
}

impl Intercept for Mirror {
    fn name(&self) -> &'static str {
        "Mirror"
    }

    fn modify_before_serialization(
        &self,
        context: &mut BeforeSerializationInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        context
            .input_mut()
            .downcast_mut::<PutItemInput>()
            .into_iter()
            .flat_map(|put| &mut put.item)
            .for_each(mirror);
        Ok(())
    }

    fn modify_before_completion(
        &self,
        context: &mut FinalizerInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let Some(Ok(output)) = context.output_or_error_mut() else { return Ok(()) };
        if let Some(get) = output.downcast_mut::<GetItemOutput>() {
            get.item.iter_mut().for_each(mirror);
        } else if let Some(query) = output.downcast_mut::<QueryOutput>() {
            query.items.iter_mut().flatten().for_each(mirror);
        } else if let Some(scan) = output.downcast_mut::<ScanOutput>() {
            scan.items.iter_mut().flatten().for_each(mirror);
        } else if let Some(batch) = output.downcast_mut::<BatchGetItemOutput>() {
            batch.responses.iter_mut().flatten().flat_map(|(_, items)| items).for_each(mirror);
        }
        Ok(())
    }
}

#[tokio::test]
async fn an_interceptor_that_rewrites_items_sees_every_read() -> Result<()> {
    let plain = table::<Shop>().await;
    let (table, ann) = (plain.engine.table::<Shop>(plain.engine.config().interceptor(Mirror)), user("ann"));
    ann.put().send(&table).await?;

    assert_eq!(User::query("ann").send(&plain).await?[0].name, "nna resU");
    let found = [
        User::key("ann").get().send(&table).await?,
        User::by_email(&ann.email).first().send(&table).await?,
        User::collection("ann").orders().with_parent().send(&table).await?.0,
        table.scan().only::<User>().send().await?.pop(),
        batch_get([User::key("ann")]).send(&table).await?.remove(0),
    ];
    assert_eq!(found, [(); 5].map(|()| Some(ann.clone())));
    Ok(())
}

#[tokio::test]
async fn a_mocked_client_gives_its_pages_and_its_errors() -> Result<()> {
    let orders = [order("42", 1, "a"), order("42", 2, "b")];
    let [first, second] = [Shop::to_item(&orders[0])?, Shop::to_item(&orders[1])?];
    let last_key = Shop::key_to_item(&Order::key("42", orders[0].date, "a"))?;
    let start_key = last_key.clone();
    let page_one = mock!(Client::query).then_output(move || {
        QueryOutput::builder().items(first.clone()).set_last_evaluated_key(Some(last_key.clone())).build()
    });
    let page_two = mock!(Client::query)
        .match_requests(move |request| request.exclusive_start_key() == Some(&start_key))
        .then_output(move || QueryOutput::builder().items(second.clone()).build());
    let missing = mock!(Client::query).then_error(|| {
        let meta =
            aws_sdk_dynamodb::error::ErrorMetadata::builder().code("ResourceNotFoundException").build();
        QueryError::ResourceNotFoundException(ResourceNotFoundException::builder().meta(meta).build())
    });
    let bare = mock!(Client::query).then_error(|| {
        QueryError::ResourceNotFoundException(ResourceNotFoundException::builder().message("gone").build())
    });
    let rules = [&page_one, &page_two, &missing, &bare].into_iter();
    let rules = rules.fold(MockResponseInterceptor::new().rule_mode(RuleMode::Sequential), |mocks, rule| {
        mocks.with_rule(rule)
    });
    let engine = Engine::start().await;
    let config = engine.config().retry_config(RetryConfig::disabled());
    let table = engine.table::<Shop>(config.http_client(create_mock_http_client()).interceptor(rules));

    assert_eq!(Order::query("42").send(&table).await?, orders);
    failure(Order::query("42").send(&table).await, ErrorKind::Service, "ResourceNotFoundException");
    let error =
        failure(Order::query("42").send(&table).await, ErrorKind::Service, "ResourceNotFoundException: gone");
    assert_eq!(error.code(), Some("ResourceNotFoundException"));
    Ok(())
}
