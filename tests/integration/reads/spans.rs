//! Tracing spans, by OpenTelemetry's conventions for database clients.

use std::{
    collections::BTreeMap,
    fmt::Debug,
    sync::{Arc, Mutex},
};

use dynamo_entity::{Result, prelude::*};
use serde_json::json;
use tracing::{Subscriber, field::Field, span};
use tracing_subscriber::{
    Layer,
    layer::{Context, SubscriberExt},
    registry::LookupSpan,
};

use super::helpers::shop;
use crate::support::{
    faults::Fault,
    shop::{Order, User, order},
};

type Fields = BTreeMap<&'static str, String>;

/// Keeps the fields of this crate's spans, as each closes.
#[derive(Clone, Default)]
struct Spans(Arc<Mutex<Vec<Fields>>>);

fn keep(fields: &mut Fields) -> impl FnMut(&Field, &dyn Debug) {
    |field, value| drop(fields.insert(field.name(), format!("{value:?}").trim_matches('"').to_owned()))
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Spans {
    fn enabled(&self, metadata: &tracing::Metadata<'_>, _: Context<'_, S>) -> bool {
        metadata.target().starts_with("dynamo_entity")
    }

    fn on_new_span(&self, attributes: &span::Attributes<'_>, id: &span::Id, context: Context<'_, S>) {
        let mut fields = Fields::new();
        attributes.record(&mut keep(&mut fields));
        context.span(id).unwrap().extensions_mut().insert(fields);
    }

    fn on_record(&self, id: &span::Id, values: &span::Record<'_>, context: Context<'_, S>) {
        values.record(&mut keep(context.span(id).unwrap().extensions_mut().get_mut().unwrap()));
    }

    fn on_close(&self, id: span::Id, context: Context<'_, S>) {
        self.0.lock().unwrap().extend(context.span(&id).unwrap().extensions_mut().remove::<Fields>());
    }
}

#[tokio::test]
async fn each_request_has_a_span_with_its_counts_and_no_values() -> Result<()> {
    let (table, _) = shop(0).await;
    let (refusing, _) = table.faulty(|_| Fault::error(400, "AccessDeniedException", json!({})));
    let spans = Spans::default();
    // With one subscriber alone, `tracing` caches the interest of whichever thread reaches a span first.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    let _default = tracing::subscriber::set_default(tracing_subscriber::registry().with(spans.clone()));

    let escalated_at = Some(jiff::Timestamp::UNIX_EPOCH);
    for day in [1, 2] {
        Order { escalated_at, ..order("hunter2", day, "hunter2") }.put().send(&table).await?;
    }
    Order::escalated("hunter2")
        .filter(Order::OID.eq("hunter2").and(Order::CENTS.gt(100)))
        .send(&table)
        .await?;
    User::key("hunter2").get().send(&refusing).await.unwrap_err();

    let spans = std::mem::take(&mut *spans.0.lock().unwrap());
    assert!(!format!("{spans:?}").contains("hunter2"), "{spans:?}");
    let [_, put, query, get] = &spans[..] else { panic!("{spans:?}") };
    let wanted = [
        (put, "db.operation.name", "PutItem"),
        (query, "otel.name", &format!("Query {}", table.name())),
        (query, "otel.kind", "client"),
        (query, "db.system.name", "aws.dynamodb"),
        (query, "db.operation.name", "Query"),
        (query, "db.collection.name", table.name()),
        (query, "db.response.returned_rows", "1"),
        (query, "aws.dynamodb.index_name", "GSI2"),
        (query, "aws.dynamodb.scanned_count", "2"),
        (get, "otel.status_code", "ERROR"),
        (get, "error.type", "AccessDeniedException"),
        (get, "db.response.status_code", "AccessDeniedException"),
    ];
    for (span, name, value) in wanted {
        assert_eq!(span.get(name).map(String::as_str), Some(value), "{name}");
    }
    let capacity: serde_json::Value = serde_json::from_str(&query["aws.dynamodb.consumed_capacity"]).unwrap();
    assert!(capacity["CapacityUnits"].as_f64() > Some(0.0) && !query.contains_key("error.type"));
    Ok(())
}
