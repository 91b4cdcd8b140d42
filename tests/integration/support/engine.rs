//! A table of its own for each test, on the embedded engine or on the one that the environment names.

use std::{
    ops::Deref,
    sync::atomic::{AtomicU32, Ordering},
};

use aws_sdk_dynamodb::{Client, config::Builder};
use dynamo_entity::{Item, LocalEngine, Schema, Table};

/// The URL of a second engine on this machine, such as moto.
const OTHER_ENGINE: &str = "DYNAMO_ENTITY_TEST_ENDPOINT";

/// An engine and a table name that no other test uses.
pub struct Engine {
    pub embedded: LocalEngine,
    pub endpoint: String,
    pub table_name: String,
}

impl Engine {
    pub async fn start() -> Self {
        static TABLES: AtomicU32 = AtomicU32::new(0);
        let embedded = LocalEngine::start().await.unwrap();
        let endpoint = std::env::var(OTHER_ENGINE).unwrap_or_else(|_| embedded.endpoint().to_owned());
        assert!(endpoint.starts_with("http://127.0.0.1:"), "{OTHER_ENGINE} must be on 127.0.0.1");
        let table_name = format!("Test-{}-{}", std::process::id(), TABLES.fetch_add(1, Ordering::Relaxed));
        Self { embedded, endpoint, table_name }
    }

    pub fn config(&self) -> Builder {
        self.embedded.config().endpoint_url(&self.endpoint)
    }

    /// A handle on this test's table, which may not exist yet.
    pub fn table<S: Schema>(&self, config: Builder) -> Table<S> {
        Table::new(Client::from_conf(config.build()), &self.table_name)
    }
}

/// A created table with its engine. It derefs to the [`Table`].
pub struct TestTable<S> {
    pub engine: Engine,
    table: Table<S>,
}

pub async fn table<S: Schema>() -> TestTable<S> {
    let engine = Engine::start().await;
    let table = engine.table(engine.config());
    table.create().await.unwrap();
    TestTable { engine, table }
}

impl<S> Deref for TestTable<S> {
    type Target = Table<S>;

    fn deref(&self) -> &Table<S> {
        &self.table
    }
}

impl<S: Schema> TestTable<S> {
    /// Stores an item through the plain SDK.
    pub async fn put_raw(&self, item: Item) {
        self.client().put_item().table_name(self.name()).set_item(Some(item)).send().await.unwrap();
    }

    /// Every stored item, through the plain SDK, in no order.
    pub async fn raw_items(&self) -> Vec<Item> {
        self.client()
            .scan()
            .table_name(self.name())
            .into_paginator()
            .items()
            .send()
            .try_collect()
            .await
            .unwrap()
    }
}

/// An item from DynamoDB's JSON, such as `json!({"PK": {"S": "USER#7"}})`.
pub fn item(json: serde_json::Value) -> Item {
    serde_json::from_value::<serde_dynamo::Item>(json).unwrap().into()
}
