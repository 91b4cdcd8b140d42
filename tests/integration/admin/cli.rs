use std::{fs, sync::mpsc};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use dynamo_entity_examples::shop::{Shop, fill};
use serde_json::Value;

use super::{run, run_in_child};
use crate::support::engine::table;

#[tokio::test]
async fn every_command_runs_on_the_shop_and_offers_json() {
    let (table, folder) = (table::<Shop>().await, tempfile::tempdir().unwrap());
    fill(&table).await.unwrap();
    let (_, help) = run(&table, &["--help"]).await;
    let commands: [&[&str]; 6] = [
        &["describe"],
        &["table"],
        &["table", "--print", "terraform"],
        &["diff"],
        &["inspect", "USER#42"],
        &["export", folder.path().to_str().unwrap(), "--segments", "2", "--share", "1/2", "--rate", "9000"],
    ];
    for command in commands {
        assert!(help.contains(&format!("\n  {} ", command[0])), "{help}");
        let (status, printed) = run(&table, &[command, &["--json"]].concat()).await;
        assert_eq!(status, 0, "{printed}");
        assert!(serde_json::from_str::<Value>(&printed).unwrap().is_object());
    }
}

#[tokio::test]
async fn bad_arguments_are_refused_with_their_cause() {
    let table = table::<Shop>().await;
    let cases: [(&[&str], _); 5] = [
        (&["descibe"], "describe"),
        (&["export", "out", "--share", "3/3"], "counts from 0"),
        (&["export", "out", "--segments", "0"], "segments"),
        (&["export", "out", "--from", "in", "--rate", "5"], "cannot be used with"),
        (&["diff", "--region", "eu-west-1"], "--table"),
    ];
    for (arguments, cause) in cases {
        let (status, error) = run(&table, arguments).await;
        assert!(status == 2 && error.contains(cause), "{error}");
    }
}

/// aws-config reads the process's environment, so each case runs in a child that has only these settings.
#[tokio::test(flavor = "multi_thread")]
async fn flags_win_over_the_environment_as_in_the_aws_cli() {
    if let Ok(flags) = std::env::var("FLAGS_TO_TRY") {
        let arguments: Vec<_> =
            ["diff", "--table", "Named"].into_iter().chain(flags.split_whitespace()).collect();
        let (status, printed) = run(&*table::<Shop>().await, &arguments).await;
        return assert!(status == 1 && printed.contains("`Named` does not exist"), "{printed}");
    }
    let (sender, requests) = mpsc::channel();
    let answer = move |uri: axum::http::Uri, headers: HeaderMap| async move {
        sender.send(format!("{uri} {}", headers["authorization"].to_str().unwrap())).unwrap();
        (
            StatusCode::BAD_REQUEST,
            r#"{"__type": "com.amazonaws.dynamodb.v20120810#ResourceNotFoundException"}"#,
        )
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let server = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().fallback(post(answer))).into_future());

    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("config");
    fs::write(&config, "[profile staging]\naws_access_key_id = PROFILEKEY\naws_secret_access_key = dummy\n")
        .unwrap();
    let flags = format!("--profile staging --region eu-west-3 --endpoint-url {server}/flag");
    for (flags, expected) in
        [("", ["/variable", "=ENVKEY/", "/us-west-2/"]), (&flags, ["/flag", "=PROFILEKEY/", "/eu-west-3/"])]
    {
        let variables = [
            ("FLAGS_TO_TRY", flags),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_ENDPOINT_URL_DYNAMODB", &format!("{server}/variable")),
            ("AWS_REGION", "us-west-2"),
            ("AWS_ACCESS_KEY_ID", "ENVKEY"),
            ("AWS_SECRET_ACCESS_KEY", "dummy"),
            ("AWS_CONFIG_FILE", config.to_str().unwrap()),
            ("AWS_SHARED_CREDENTIALS_FILE", &format!("{}/none", folder.path().display())),
        ];
        run_in_child("admin::cli::flags_win_over_the_environment_as_in_the_aws_cli", &variables);
        let request = requests.try_recv().unwrap();
        assert!(expected.iter().all(|part| request.contains(part)), "{request}");
    }
}
