//! A layer between the SDK and the engine that sees each request and can tamper with it.

use std::{
    fmt,
    sync::{Arc, Mutex},
    time::Duration,
};

use aws_sdk_dynamodb::config::retry::RetryConfig;
use aws_smithy_runtime_api::client::{
    http::{
        HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpClient,
        SharedHttpConnector,
    },
    orchestrator::{HttpRequest, HttpResponse},
    result::ConnectorError,
    runtime_components::RuntimeComponents,
};
use aws_smithy_types::{body::SdkBody, byte_stream::ByteStream};
use dynamo_entity::{Schema, Table};
use serde_json::{Value, json};

use super::engine::TestTable;

/// One attempt, as the SDK sent it.
#[derive(Debug, Clone)]
pub struct Request {
    /// Such as `Query`.
    pub operation: String,
    pub body: Value,
}

pub enum Fault {
    None,
    /// The engine never sees the request.
    LoseRequest,
    /// The engine never sees the request, and the connection breaks after this long.
    Hang(Duration),
    /// The engine applies the request, and the connection then breaks.
    LoseReply,
    /// The engine applies the request, and the answer is a 500.
    FailAfterApplying,
    /// The engine applies the request, and half of its reply arrives.
    CutReply,
    /// This status and body come back, and the engine never sees the request.
    Answer(u16, String),
    /// The engine gets `request` in place of the body sent, and `reply` edits what it answers.
    Rewrite {
        request: Value,
        reply: Box<dyn FnOnce(&mut Value) + Send>,
    },
    /// The request reaches the engine once this is done.
    After(futures_util::future::BoxFuture<'static, ()>),
}

impl Fault {
    /// DynamoDB's error `code`, with `extra` members in its body.
    pub fn error(status: u16, code: &str, mut extra: Value) -> Self {
        extra["__type"] = json!(format!("com.amazonaws.dynamodb.v20120810#{code}"));
        extra["message"] = json!("injected");
        Self::Answer(status, extra.to_string())
    }

    /// A cancelled transaction, with the code of each action.
    pub fn cancel(codes: &[&str]) -> Self {
        let reasons: Vec<Value> = codes.iter().map(|code| json!({"Code": code})).collect();
        Self::error(400, "TransactionCanceledException", json!({"CancellationReasons": reasons}))
    }

    /// The engine gets the writes of a BatchWriteItem but for those that `is_left`, by position, which come back unprocessed.
    pub fn unprocessed(batch: &Request, mut is_left: impl FnMut(usize) -> bool) -> Self {
        let (table, writes) = batch.body["RequestItems"].as_object().unwrap().iter().next().unwrap();
        let (mut left, mut sent) = (Vec::new(), Vec::new());
        for (position, write) in writes.as_array().unwrap().iter().enumerate() {
            if is_left(position) { &mut left } else { &mut sent }.push(write.clone());
        }
        let left = if left.is_empty() { json!({}) } else { json!({table: left}) };
        if sent.is_empty() {
            return Self::Answer(200, json!({"UnprocessedItems": left}).to_string());
        }
        let request = json!({"RequestItems": {table: sent}});
        Self::Rewrite { request, reply: Box::new(|reply| reply["UnprocessedItems"] = left) }
    }

    pub fn throttle() -> Self {
        Self::error(400, "ProvisionedThroughputExceededException", json!({}))
    }
}

/// The attempts that have passed through a layer.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<Request>>>);

impl Log {
    pub fn take(&self) -> Vec<Request> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    /// The names of the operations since the last look.
    pub fn operations(&self) -> Vec<String> {
        self.take().into_iter().map(|request| request.operation).collect()
    }
}

type Decide = Arc<Mutex<dyn FnMut(&Request) -> Fault + Send>>;

impl<S: Schema> TestTable<S> {
    /// A handle on the same table whose every attempt goes through `decide`. The SDK retries as usual, without long waits.
    pub fn faulty(&self, decide: impl FnMut(&Request) -> Fault + Send + 'static) -> (Table<S>, Log) {
        let (inner, log) = (self.client().config().http_client().unwrap(), Log::default());
        let layer = Layer { inner, decide: Arc::new(Mutex::new(decide)), log: log.clone() };
        let retries = RetryConfig::standard().with_max_attempts(4).with_max_backoff(Duration::from_millis(2));
        // The SDK's retry quota is otherwise shared by every client in the process.
        let partition = aws_sdk_dynamodb::config::retry::RetryPartition::custom("faults").build();
        (
            self.engine.table(
                self.engine.config().http_client(layer).retry_config(retries).retry_partition(partition),
            ),
            log,
        )
    }

    /// A handle on the same table whose attempts of `operation` meet `faults` in turn, and then none.
    pub fn scripted(
        &self,
        operation: &'static str,
        faults: impl IntoIterator<Item = Fault>,
    ) -> (Table<S>, Log) {
        let mut faults = Vec::from_iter(faults).into_iter();
        self.faulty(move |request| {
            (request.operation == operation).then(|| faults.next()).flatten().unwrap_or(Fault::None)
        })
    }

    /// A handle on the same table whose attempts are only logged.
    pub fn logged(&self) -> (Table<S>, Log) {
        self.faulty(|_| Fault::None)
    }
}

#[derive(Clone)]
struct Layer<Inner> {
    inner: Inner,
    decide: Decide,
    log: Log,
}

impl<Inner> fmt::Debug for Layer<Inner> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Layer")
    }
}

impl HttpClient for Layer<SharedHttpClient> {
    fn http_connector(
        &self,
        settings: &HttpConnectorSettings,
        components: &RuntimeComponents,
    ) -> SharedHttpConnector {
        let inner = self.inner.http_connector(settings, components);
        SharedHttpConnector::new(Layer { inner, decide: self.decide.clone(), log: self.log.clone() })
    }
}

impl HttpConnector for Layer<SharedHttpConnector> {
    fn call(&self, sent: HttpRequest) -> HttpConnectorFuture {
        let operation = sent.headers().get("x-amz-target").unwrap().rsplit('.').next().unwrap().to_owned();
        let request =
            Request { operation, body: serde_json::from_slice(sent.body().bytes().unwrap()).unwrap() };
        let fault = self.decide.lock().unwrap()(&request);
        self.log.0.lock().unwrap().push(request);
        HttpConnectorFuture::new(tamper(self.inner.clone(), sent, fault))
    }
}

async fn tamper(
    engine: SharedHttpConnector,
    mut sent: HttpRequest,
    fault: Fault,
) -> Result<HttpResponse, ConnectorError> {
    let broken = || Err(ConnectorError::io(std::io::Error::from(std::io::ErrorKind::ConnectionReset).into()));
    match fault {
        Fault::None => engine.call(sent).await,
        Fault::LoseRequest => broken(),
        Fault::Hang(wait) => {
            tokio::time::sleep(wait).await;
            broken()
        }
        Fault::LoseReply => engine.call(sent).await.and(broken()),
        Fault::FailAfterApplying => {
            engine.call(sent).await?;
            Ok(answer(500, r#"{"__type":"InternalServerError","message":"injected"}"#.into()))
        }
        Fault::CutReply => {
            let (status, body) = exchange(&engine, sent).await?;
            Ok(answer(status, body[..body.len() / 2].to_vec()))
        }
        Fault::Answer(status, body) => Ok(answer(status, body.into())),
        Fault::Rewrite { request, reply } => {
            let body = request.to_string();
            sent.headers_mut().insert("content-length", body.len().to_string());
            *sent.body_mut() = body.into();
            let (status, body) = exchange(&engine, sent).await?;
            let mut body = serde_json::from_slice(&body).unwrap();
            reply(&mut body);
            Ok(answer(status, body.to_string().into()))
        }
        Fault::After(wait) => {
            wait.await;
            engine.call(sent).await
        }
    }
}

async fn exchange(engine: &SharedHttpConnector, sent: HttpRequest) -> Result<(u16, Vec<u8>), ConnectorError> {
    let response = engine.call(sent).await?;
    Ok((response.status().as_u16(), ByteStream::new(response.into_body()).collect().await.unwrap().to_vec()))
}

fn answer(status: u16, body: Vec<u8>) -> HttpResponse {
    let mut response = HttpResponse::new(status.try_into().unwrap(), SdkBody::from(body));
    response.headers_mut().insert("content-type", "application/x-amz-json-1.0");
    response.headers_mut().insert("x-amzn-requestid", "injected-request");
    response
}
