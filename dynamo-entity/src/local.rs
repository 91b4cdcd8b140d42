//! An embedded DynamoDB engine, for tests and examples.

use std::{net::Ipv4Addr, sync::Arc};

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
#[derive(Debug)]
pub struct LocalEngine {
    endpoint: String,
    server: JoinHandle<()>,
}

impl LocalEngine {
    /// Starts an engine with no tables.
    pub async fn start() -> Result<Self> {
        fn failed(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
            Error::new(ErrorKind::Io, format_args!("the embedded engine cannot start: {cause}"))
                .with_source(cause)
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
        let endpoint = format!("http://{}", listener.local_addr().map_err(failed)?);
        let database = dynoxide::Database::memory().map_err(failed)?;
        Ok(Self { endpoint, server: tokio::spawn(dynoxide::server::serve_on(listener, database)) })
    }

    /// Its URL, for any DynamoDB or DynamoDB Streams client.
    pub fn endpoint(&self) -> &str {
        &self.endpoint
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
