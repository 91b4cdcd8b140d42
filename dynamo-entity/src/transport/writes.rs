//! Single writes, transactions and batches, resent only where that is safe.

use std::sync::Arc;

use aws_sdk_dynamodb::{
    error::{BuildError, ProvideErrorMetadata, SdkError},
    operation::update_item::{UpdateItem, UpdateItemOutput},
    types::{
        CancellationReason, ConditionCheck, Delete, DeleteRequest, Put, PutRequest, ReturnValue,
        ReturnValuesOnConditionCheckFailure, TransactWriteItem, Update, WriteRequest as BatchRequest,
        error::{ConditionalCheckFailedException, TransactionCanceledException},
    },
};
use aws_smithy_runtime_api::client::interceptors::context::Output;
use tracing::Instrument;

use super::{
    Backoff, Transport,
    call::{Call, units},
    direct::Direct,
    doubt::{Doubt, Resend},
    failure::{Failure, without_values},
};
use crate::{
    Error, ErrorKind, Item, Result,
    item::Tape,
    plan::{WriteAction, WriteRequest},
};

const CONFLICT: &str = "TransactionConflictException";
const IN_PROGRESS: &str = "TransactionInProgressException";

/// How a write ended, when it is known that nothing or everything was applied.
pub(crate) enum Sent {
    /// With the item, after a single update.
    Applied(Option<Tape>),
    /// The requests whose conditions failed, each with the item that it met.
    Rejected(Vec<(usize, Option<Item>)>),
    /// It met a running transaction, and can be sent again.
    Conflicted(Error),
    /// DynamoDB found fault with the request at this position.
    Refused(usize, Error),
}

/// Sets what every kind of write has, for which the SDK has no trait.
macro_rules! conditional {
    ($transport:expr, $request:expr, $builder:expr) => {{
        let (names, values) = $request.placeholders.into_maps();
        $builder
            .table_name(&$transport.table)
            .set_return_values_on_condition_check_failure(
                $request.condition.as_ref().map(|_| ReturnValuesOnConditionCheckFailure::AllOld),
            )
            .set_condition_expression($request.condition)
            .set_expression_attribute_names(names)
            .set_expression_attribute_values(values)
    }};
}

macro_rules! single {
    ($transport:expr, $name:literal, $request:expr, $builder:expr, $direct:expr) => {{
        let (call, doubt) = (
            $transport.call($name, None),
            Doubt::new(if $request.repeatable { Resend::Always } else { Resend::Never }),
        );
        let builder =
            conditional!($transport, $request, $builder).set_return_consumed_capacity(call.capacity(false));
        let (mut watching, direct): (_, Option<Direct>) = (doubt.watching(), $direct);
        if let Some(direct) = &direct {
            watching = watching.interceptor(direct.clone());
        }
        match Box::pin(builder.customize().config_override(watching).send())
            .instrument(call.span.clone())
            .await
        {
            Ok(output) => {
                let reply = match direct {
                    Some(direct) => {
                        direct.take().await.map_err(|error| error.within("the update was applied"))?
                    }
                    None => None,
                };
                call.wrote(
                    reply.as_ref().map_or_else(|| units(&output.consumed_capacity), |reply| reply.units),
                );
                let typed = || output.attributes.as_ref().map(Tape::of_item);
                Ok(Sent::Applied(reply.map_or_else(typed, |reply| reply.into_item())))
            }
            Err(error) => rejection(&call, error, &doubt),
        }
    }};
}

impl Transport {
    /// One request, or a transaction of several.
    pub async fn write(&self, requests: Vec<WriteRequest>) -> Result<Sent> {
        let request = match <[_; 1]>::try_from(requests) {
            Ok([request]) => request,
            Err(requests) => return self.transact(requests).await,
        };
        let client = &self.client;
        match request.action {
            WriteAction::Put(item) => {
                single!(
                    self,
                    "PutItem",
                    request,
                    client.put_item().set_item(Some(Arc::unwrap_or_clone(item))),
                    None
                )
            }
            WriteAction::Delete => {
                single!(self, "DeleteItem", request, client.delete_item().set_key(Some(request.key)), None)
            }
            WriteAction::Update(update) => {
                let builder = client
                    .update_item()
                    .set_key(Some(request.key))
                    .update_expression(update)
                    .return_values(ReturnValue::AllNew);
                let direct =
                    || Direct::new::<UpdateItem>(|| Output::erase(UpdateItemOutput::builder().build()));
                single!(self, "UpdateItem", request, builder, self.direct.then(direct))
            }
            WriteAction::Check => self.transact(vec![request]).await,
        }
    }

    /// Every try has the same token, under which DynamoDB applies the transaction at most once.
    pub async fn transact(&self, requests: Vec<WriteRequest>) -> Result<Sent> {
        let random = || std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ());
        let (token, doubt) =
            (format!("{:016x}{:016x}", random(), random()), Doubt::new(Resend::under_token()));
        let (mut contended, mut throttled) = (Backoff::CONTENDED, Backoff::THROTTLED);
        loop {
            let items =
                requests.iter().map(|request| self.transact_item(request.clone())).collect::<Result<_>>()?;
            let call = self.call("TransactWriteItems", None);
            let request = self
                .client
                .transact_write_items()
                .set_transact_items(Some(items))
                .client_request_token(&token);
            let request = request
                .set_return_consumed_capacity(call.capacity(false))
                .customize()
                .config_override(doubt.watching());
            let error = match Box::pin(request.send()).instrument(call.span.clone()).await {
                Ok(output) => {
                    call.wrote(units(output.consumed_capacity()));
                    return Ok(Sent::Applied(None));
                }
                Err(error) => error,
            };
            if error.code() == Some(IN_PROGRESS) {
                doubt.raise();
            }
            let reasons = cancellation(&error);
            let (failed, refused, cause) =
                (reasons.failed_conditions(), reasons.refusal(), reasons.passing_cause());
            match cause {
                _ if !failed.is_empty() && !doubt.exists() => return Ok(Sent::Rejected(failed)),
                Some(ErrorKind::Contention) if doubt.allows_resend() && contended.wait().await => {}
                Some(ErrorKind::Throttled) if doubt.allows_resend() && throttled.wait().await => {}
                // An earlier attempt is still running, and only asking again tells how it ends.
                None if error.code() == Some(IN_PROGRESS)
                    && doubt.allows_resend()
                    && throttled.wait().await => {}
                _ => {
                    let error = call.failed(failure(error, cause), doubt.exists());
                    return match refused.filter(|_| !doubt.exists()) {
                        Some((position, why)) => Ok(Sent::Refused(position, error.within(why))),
                        None => Err(error),
                    };
                }
            }
        }
    }

    fn transact_item(&self, request: WriteRequest) -> Result<TransactWriteItem> {
        let (item, key) = (TransactWriteItem::builder(), Some(request.key));
        let item = match request.action {
            WriteAction::Put(stored) => item.put(built(
                conditional!(self, request, Put::builder().set_item(Some(Arc::unwrap_or_clone(stored))))
                    .build(),
            )?),
            WriteAction::Update(update) => item.update(built(
                conditional!(self, request, Update::builder().set_key(key).update_expression(update)).build(),
            )?),
            WriteAction::Delete => {
                item.delete(built(conditional!(self, request, Delete::builder().set_key(key)).build())?)
            }
            WriteAction::Check => item.condition_check(built(
                conditional!(self, request, ConditionCheck::builder().set_key(key)).build(),
            )?),
        };
        Ok(item.build())
    }

    /// Sends unconditional puts and deletes once, and gives back those left unprocessed, with
    /// whether an attempt that went unanswered may have applied them all the same.
    pub async fn batch_write(&self, actions: Vec<BatchRequest>) -> Result<(Vec<BatchRequest>, bool)> {
        let (call, doubt) = (self.call("BatchWriteItem", None), Doubt::new(Resend::Always));
        let request = self
            .client
            .batch_write_item()
            .request_items(&self.table, actions)
            .set_return_consumed_capacity(call.capacity(false));
        let sending = Box::pin(request.customize().config_override(doubt.watching()).send());
        let output = sending.instrument(call.span.clone()).await.map_err(|error| {
            let kind = (error.code() == Some(CONFLICT)).then_some(ErrorKind::Contention);
            call.failed(failure(error, kind), doubt.exists())
        })?;
        call.wrote(units(output.consumed_capacity()));
        Ok((
            output.unprocessed_items.into_iter().flatten().flat_map(|(_, left)| left).collect(),
            doubt.exists(),
        ))
    }

    pub fn batch_action(request: WriteRequest) -> Result<BatchRequest> {
        let action = BatchRequest::builder();
        let action = match request.action {
            WriteAction::Put(item) => action.put_request(built(
                PutRequest::builder().set_item(Some(Arc::unwrap_or_clone(item))).build(),
            )?),
            _ => action.delete_request(built(DeleteRequest::builder().set_key(Some(request.key)).build())?),
        };
        Ok(action.build())
    }
}

fn rejection<E>(call: &Call<'_>, error: SdkError<E>, doubt: &Doubt) -> Result<Sent>
where
    E: std::error::Error + ProvideErrorMetadata + Send + Sync + 'static,
{
    let failed = error
        .as_service_error()
        .and_then(|error| error.source()?.downcast_ref::<ConditionalCheckFailedException>());
    match failed {
        _ if doubt.exists() => Err(call.failed(error.into(), true)),
        Some(failed) => Ok(Sent::Rejected(vec![(0, failed.item.clone().filter(|item| !item.is_empty()))])),
        None if error.code() == Some(CONFLICT) => {
            Ok(Sent::Conflicted(call.failed(failure(error, Some(ErrorKind::Contention)), false)))
        }
        None => Err(call.failed(error.into(), false)),
    }
}

pub(super) fn failure(error: impl Into<Failure>, kind: Option<ErrorKind>) -> Failure {
    kind.into_iter().fold(error.into(), Failure::with_kind)
}

pub(super) fn built<T>(result: Result<T, BuildError>) -> Result<T> {
    result.map_err(|error| Error::invalid("the SDK refused to build the request").with_source(error))
}

/// Why a transaction was cancelled, by request; empty for any other error.
pub(super) struct Cancellation<'a>(&'a [CancellationReason]);

pub(super) fn cancellation<E: std::error::Error>(error: &SdkError<E>) -> Cancellation<'_> {
    let cancelled = error.as_service_error().and_then(|error| error.source()?.downcast_ref());
    Cancellation(cancelled.map_or(&[], TransactionCanceledException::cancellation_reasons))
}

impl Cancellation<'_> {
    fn passing(code: &str) -> Option<ErrorKind> {
        match code {
            "TransactionConflict" => Some(ErrorKind::Contention),
            "ThrottlingError" | "ProvisionedThroughputExceeded" | "RequestLimitExceeded" => {
                Some(ErrorKind::Throttled)
            }
            _ => None,
        }
    }

    fn causes(&self) -> impl Iterator<Item = (usize, &str, &CancellationReason)> {
        self.0.iter().enumerate().filter_map(|(position, reason)| {
            Some((position, reason.code().filter(|code| *code != "None")?, reason))
        })
    }

    /// The cause, when every one is of a kind that passes by itself.
    pub fn passing_cause(&self) -> Option<ErrorKind> {
        self.causes().map(|(_, code, _)| Self::passing(code)).reduce(|first, next| next.and(first))?
    }

    fn failed_conditions(&self) -> Vec<(usize, Option<Item>)> {
        let failed = self.causes().filter(|(_, code, _)| *code == "ConditionalCheckFailed");
        failed
            .map(|(position, _, reason)| (position, reason.item.clone().filter(|item| !item.is_empty())))
            .collect()
    }

    fn refusal(&self) -> Option<(usize, String)> {
        let (position, code, reason) = self.causes().find(|(_, code, _)| Self::passing(code).is_none())?;
        Some((position, format!("{code}: {}", without_values(reason.message().unwrap_or("no message")))))
    }
}
