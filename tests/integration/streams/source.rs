//! The engine's own stream, read both as the SDK's records and as Lambda's.

use std::{
    fmt::Debug,
    sync::{Arc, Mutex},
};

use aws_lambda_events::dynamodb::EventRecord;
use aws_sdk_dynamodb::types::{StreamSpecification, StreamViewType};
use aws_sdk_dynamodbstreams::{
    Client,
    config::{
        BehaviorVersion, ConfigBag, Credentials, Intercept, Region, RuntimeComponents,
        interceptors::AfterDeserializationInterceptorContextRef,
    },
    error::BoxError,
    types::{Identity, Record, ShardIteratorType},
};
use dynamo_entity::{Result, Schema, stream::Change};
use serde_json::Value;

use crate::support::engine::TestTable;

pub struct Stream {
    client: Client,
    arn: String,
}

impl Stream {
    pub async fn open<S: Schema>(table: &TestTable<S>, view: StreamViewType) -> Self {
        let stream =
            StreamSpecification::builder().stream_enabled(true).stream_view_type(view).build().unwrap();
        table
            .client()
            .update_table()
            .table_name(table.name())
            .stream_specification(stream)
            .send()
            .await
            .unwrap();
        let described = table.client().describe_table().table_name(table.name()).send().await.unwrap();
        let config = aws_sdk_dynamodbstreams::Config::builder()
            .behavior_version(BehaviorVersion::latest())
            .region(Region::new("us-east-1"))
            .credentials_provider(Credentials::new("local", "local", None, None, "test"))
            .endpoint_url(&table.engine.endpoint)
            .http_client(table.client().config().http_client().unwrap());
        Self {
            client: Client::from_conf(config.build()),
            arn: described.table.unwrap().latest_stream_arn.unwrap(),
        }
    }

    /// Every change so far. Both kinds of record must give the same.
    pub async fn changes<S: Schema + PartialEq + Debug>(&self) -> Result<Vec<Change<S>>> {
        let described = self.client.describe_stream().stream_arn(&self.arn).send().await.unwrap();
        let shard = described.stream_description().unwrap().shards()[0].shard_id().unwrap();
        let start = self.client.get_shard_iterator().stream_arn(&self.arn).shard_id(shard);
        let start = start.shard_iterator_type(ShardIteratorType::TrimHorizon).send().await.unwrap();
        let body = Body::default();
        let request = self.client.get_records().set_shard_iterator(start.shard_iterator).customize();
        let reply = request.interceptor(body.clone()).send().await.unwrap();

        let json = body.0.lock().unwrap()["Records"].take();
        let lambda: Vec<EventRecord> = serde_json::from_value(json.clone()).unwrap();
        let records = reply.records.unwrap().into_iter().zip(json.as_array().unwrap());
        let changes: Result<Vec<Change<S>>> =
            records.map(|(record, json)| Change::try_from(&with_identity(record, json))).collect();
        let from_lambda: Result<Vec<Change<S>>> = lambda.iter().map(Change::try_from).collect();
        assert_eq!(
            changes.as_ref().map_err(ToString::to_string),
            from_lambda.as_ref().map_err(ToString::to_string)
        );
        changes
    }
}

/// The embedded engine spells `userIdentity`'s members as Lambda does, where the SDK does not see them.
fn with_identity(mut record: Record, json: &Value) -> Record {
    if let Some(principal) = json["userIdentity"]["principalId"].as_str() {
        record.user_identity = Some(Identity::builder().r#type("Service").principal_id(principal).build());
    }
    record
}

/// Keeps a reply's JSON.
#[derive(Debug, Clone, Default)]
struct Body(Arc<Mutex<Value>>);

impl Intercept for Body {
    fn name(&self) -> &'static str {
        "Body"
    }

    fn read_after_deserialization(
        &self,
        context: &AfterDeserializationInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        *self.0.lock().unwrap() = serde_json::from_slice(context.response().body().bytes().unwrap())?;
        Ok(())
    }
}
