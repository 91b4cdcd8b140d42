//! One call's span and its entry in the meter.

use aws_sdk_dynamodb::types::{ConsumedCapacity, ReturnConsumedCapacity};
use tracing::{Span, field::Empty};

use super::{Transport, failure::Failure};
use crate::Error;

pub(super) struct Call<'a> {
    transport: &'a Transport,
    operation: &'static str,
    pub span: Span,
}

impl Transport {
    /// The span follows OpenTelemetry's conventions for database clients, and holds no key or value.
    pub(super) fn call(&self, operation: &'static str, index: Option<&str>) -> Call<'_> {
        self.record(|usage| usage.requests += 1);
        let span = tracing::info_span!(
            "dynamodb",
            otel.name = format_args!("{operation} {}", self.table),
            otel.kind = "client",
            otel.status_code = Empty,
            db.system.name = "aws.dynamodb",
            db.operation.name = operation,
            db.collection.name = self.table,
            db.response.returned_rows = Empty,
            db.response.status_code = Empty,
            aws.dynamodb.index_name = index,
            aws.dynamodb.scanned_count = Empty,
            aws.dynamodb.consumed_capacity = Empty,
            "error.type" = Empty,
        );
        Call { transport: self, operation, span }
    }
}

impl Call<'_> {
    /// Asks for the capacity used only when something will look at it.
    pub fn capacity(&self, is_needed: bool) -> Option<ReturnConsumedCapacity> {
        (is_needed || !self.transport.meters.is_empty() || !self.span.is_disabled())
            .then_some(ReturnConsumedCapacity::Total)
    }

    pub fn read(&self, units: f64, scanned: usize, returned: usize) {
        self.record_units(units);
        self.span.record("aws.dynamodb.scanned_count", scanned).record("db.response.returned_rows", returned);
        self.transport.record(|usage| {
            usage.read_units += units;
            usage.items_read += scanned as u64;
        });
    }

    pub fn wrote(&self, units: f64) {
        self.record_units(units);
        self.transport.record(|usage| usage.write_units += units);
    }

    fn record_units(&self, units: f64) {
        let table = &self.transport.table;
        self.span.record(
            "aws.dynamodb.consumed_capacity",
            format_args!(r#"{{"TableName":{table:?},"CapacityUnits":{units}}}"#),
        );
    }

    /// `in_doubt` says that an attempt of this write may have been applied.
    pub fn failed(&self, failure: Failure, in_doubt: bool) -> Error {
        let error = failure
            .into_error(in_doubt)
            .within(format_args!("{} on table `{}`", self.operation, self.transport.table));
        self.span.record("otel.status_code", "ERROR").record("db.response.status_code", error.code());
        self.span
            .record("error.type", error.code().map_or_else(|| format!("{:?}", error.kind()), str::to_owned));
        error
    }
}

pub(super) fn units<'a>(consumed: impl IntoIterator<Item = &'a ConsumedCapacity>) -> f64 {
    consumed.into_iter().filter_map(|consumed| consumed.capacity_units).fold(0.0, |sum, units| sum + units)
}
