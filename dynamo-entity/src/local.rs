//! An embedded DynamoDB engine, for tests and examples.

use std::{fmt, net::Ipv4Addr, sync::Arc};

use aws_sdk_dynamodb::{
    Client,
    config::{BehaviorVersion, Builder, Credentials, Region},
};
use tokio::{net::TcpListener, task::JoinHandle};

use crate::{Error, ErrorKind, Result, Schema, Table};

/// [dynoxide](https://crates.io/crates/dynoxide-rs), in memory, on a loopback port of its own.
///
/// It runs on the current Tokio runtime until it is dropped. [`Table::local`] starts one for you;
/// start it yourself to hold several tables, or to change the client.
pub struct LocalEngine {
    endpoint: String,
    database: dynoxide::Database,
    server: JoinHandle<()>,
}

impl LocalEngine {
    /// Starts an engine with no tables.
    pub async fn start() -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
        let endpoint = format!("http://{}", listener.local_addr().map_err(failed)?);
        let database = dynoxide::Database::memory().map_err(failed)?;
        let server = tokio::spawn(dynoxide::server::serve_on(listener, database.clone()));
        Ok(Self { endpoint, database, server })
    }

    /// Its URL, for any DynamoDB or DynamoDB Streams client.
    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }

    /// Deletes the items that have expired by the system's clock, as DynamoDB does within days, and
    /// gives their number.
    pub fn delete_expired(&self) -> Result<usize> {
        self.database.sweep_ttl().map_err(failed)
    }

    /// A client's settings for it, which take nothing from the environment.
    pub fn config(&self) -> Builder {
        Builder::new()
            .behavior_version(BehaviorVersion::latest())
            .region(Region::from_static("us-east-1"))
            .credentials_provider(Credentials::new("local", "local", None, None, "dynamo-entity"))
            .endpoint_url(&self.endpoint)
            // The SDK's default client would load TLS roots and follow `HTTP_PROXY`.
            .http_client(aws_smithy_http_client::Builder::new().build_http())
    }
}

fn failed(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::new(ErrorKind::Io, format_args!("the embedded engine failed: {cause}")).with_source(cause)
}

impl fmt::Debug for LocalEngine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LocalEngine({})", self.endpoint)
    }
}

impl Drop for LocalEngine {
    fn drop(&mut self) {
        self.server.abort();
    }
}

impl<S: Schema> Table<S> {
    /// A new, empty table on an embedded engine of its own, which lasts as long as any handle on it.
    pub async fn local() -> Result<Self> {
        let engine = LocalEngine::start().await?;
        let table = Self::new(Client::from_conf(engine.config().build()), "Local")
            .with(|core| core.keeps = Some(Arc::new(engine)));
        table.create().await?;
        Ok(table)
    }
}
