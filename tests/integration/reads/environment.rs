//! `Table::from_env`, in a child process that has an environment of its own.

use std::process::Command;

use axum::{Router, routing::post};
use dynamo_entity::{ErrorKind, prelude::*};

use super::helpers::failure;
use crate::support::shop::{Shop, User, user};

const CHILD: &str = "DYNAMO_ENTITY_TEST_CHILD";

/// Only the SDK's own deserializer looks at `Count`, and it refuses this one.
async fn reply() -> ([(&'static str, &'static str); 1], String) {
    let stored: serde_dynamo::Item = Shop::to_item(&user("42")).unwrap().into();
    let body = serde_json::json!({"Items": [stored], "Count": []});
    ([("content-type", "application/x-amz-json-1.0")], body.to_string())
}

#[tokio::test]
async fn from_env_reads_through_its_endpoint_on_the_direct_path() {
    if std::env::var_os(CHILD).is_some() {
        let table = Table::<Shop>::from_env("App").await;
        assert_eq!(User::query("42").send(&table).await.unwrap(), [user("42")]);
        assert!(table.client().config().timeout_config().unwrap().operation_timeout().is_some());
        failure(
            User::query("42").send(&table.with_typed_replies()).await,
            ErrorKind::Decode,
            "not DynamoDB's",
        );
        return;
    }
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (endpoint, home) =
        (format!("http://{}", listener.local_addr().unwrap()), tempfile::tempdir().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/", post(reply))).into_future());
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "reads::environment::from_env_reads_through_its_endpoint_on_the_direct_path"]);
    child.env_clear().env("HOME", home.path()).envs([
        (CHILD, "1"),
        ("AWS_ENDPOINT_URL", &endpoint),
        ("AWS_REGION", "us-east-1"),
        ("AWS_ACCESS_KEY_ID", "dummy"),
        ("AWS_SECRET_ACCESS_KEY", "dummy"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
    ]);

    let output = tokio::task::spawn_blocking(move || child.output()).await.unwrap().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
}
