//! The one place that calls the SDK: retries, errors, the meter and tracing.

mod backoff;
mod call;
mod create;
mod direct;
mod doubt;
mod failure;
mod meter;
mod reads;
mod writes;

use aws_sdk_dynamodb::Client;
pub(crate) use backoff::Backoff;
pub(crate) use failure::timed_out;
pub use meter::{Meter, Usage};
pub(crate) use writes::Sent;

#[derive(Debug, Clone)]
pub(crate) struct Transport {
    pub client: Client,
    pub table: String,
    pub meters: Vec<Meter>,
    /// Replies are read from their bytes, and not through the SDK's typed output.
    pub direct: bool,
}

impl Transport {
    pub fn new(client: Client, table: String) -> Self {
        // An interceptor may rewrite the typed output, or stand in for the service.
        let direct = client.config().interceptors().next().is_none();
        Self { client, table, meters: Vec::new(), direct }
    }

    pub fn record(&self, count: impl Fn(&mut Usage)) {
        self.meters.iter().for_each(|meter| meter.record(&count));
    }
}
