//! The same work written three ways. Functions of one name give the same result.

pub mod modyne;
pub mod ours;
pub mod sdk;
mod shape;

use aws_sdk_dynamodb::{
    Client,
    config::{BehaviorVersion, Builder, Credentials, Intercept, Region},
};
use dynamo_entity::Table;
pub use shape::Shape;

use crate::model::{Order, Shop};

pub const TABLE: &str = "Bench";
pub const COLUMNS: &[&str] = &["dynamo-entity", "SDK + serde_dynamo", "modyne"];
pub const SEGMENTS: u32 = 4;
/// How many batches this crate sends at once unless told otherwise.
pub const CONCURRENCY: usize = 16;
const NEW_NOTE: &str = "ring twice";

/// One client, which every contender sends through.
pub struct Db {
    pub client: Client,
    pub table: Table<Shop>,
}

impl Db {
    pub fn at(endpoint: &str) -> Self {
        Self::new(config(endpoint))
    }

    /// With an interceptor that does nothing, so that replies take the SDK's typed path.
    pub fn intercepted(endpoint: &str) -> Self {
        Self::new(config(endpoint).interceptor(Idle))
    }

    fn new(config: Builder) -> Self {
        let client = Client::from_conf(config.build());
        Self { table: Table::new(client.clone(), TABLE), client }
    }
}

/// It takes nothing from the environment.
fn config(endpoint: &str) -> Builder {
    Builder::new()
        .behavior_version(BehaviorVersion::latest())
        .region(Region::from_static("us-east-1"))
        .credentials_provider(Credentials::new("bench", "bench", None, None, "bench"))
        .endpoint_url(endpoint)
        .http_client(aws_smithy_http_client::Builder::new().build_http())
}

#[derive(Debug)]
struct Idle;

impl Intercept for Idle {
    fn name(&self) -> &'static str {
        "Idle"
    }
}

/// What a scan makes of orders that it does not keep.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Totals {
    pub orders: usize,
    pub cents: u64,
}

impl Totals {
    pub fn with(self, order: &Order) -> Self {
        Self { orders: self.orders + 1, cents: self.cents + order.cents }
    }

    fn of_segments(segments: Vec<Self>) -> Self {
        let add =
            |sum: Self, more: Self| Self { orders: sum.orders + more.orders, cents: sum.cents + more.cents };
        segments.into_iter().fold(Self::default(), add)
    }
}
