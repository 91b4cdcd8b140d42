//! Damaged replies: an error, or what `serde_dynamo` reads from the same bytes.

use std::sync::{Arc, Mutex};

use dynamo_entity::{ErrorKind, Schema};
use fastrand::Rng;
use serde_json::{Value, json};

use super::{
    json_of,
    oracle::{Forest, Plot, plot},
};
use crate::{
    keys::sample::mutated,
    support::{engine::table, faults::Fault},
};

const FRAGMENTS: &[&str] = &[
    "{", "}", "[", "]", "\"", ",", ":", "\\", "\\ud800", "\\u00e9", "null", "-", "e999", "0", "😀",
    "{\"L\":[",
];

#[tokio::test]
async fn a_damaged_reply_is_an_error_or_means_what_it_says() {
    let body = Arc::new(Mutex::new(String::new()));
    let answer = body.clone();
    let stored = table::<Forest>().await;
    let (table, _) = stored.faulty(move |_| Fault::Answer(200, answer.lock().unwrap().clone()));
    let (rng, mut compared, mut refused) = (&mut Rng::with_seed(22), 0, 0);
    for id in 0..400 {
        let sound = json!({"Items": [json_of(Forest::to_item(&plot(rng, id)).unwrap())]}).to_string();
        let damaged = mutated(rng, &sound, FRAGMENTS);
        body.lock().unwrap().clone_from(&damaged);
        let json = serde_json::from_str::<Value>(&damaged);
        match Plot::query().send(&table).await {
            Ok(plots) => {
                let item =
                    serde_json::from_value::<serde_dynamo::Item>(json.expect(&damaged)["Items"][0].clone());
                let oracle = item.ok().and_then(|item| serde_dynamo::from_item::<_, Plot>(item).ok());
                if let Some((found, oracle)) = plots.first().zip(oracle) {
                    assert_eq!(*found, oracle, "{damaged}");
                    compared += 1;
                }
            }
            Err(error) => {
                assert!(matches!(error.kind(), ErrorKind::Decode | ErrorKind::Transport), "{error}");
                refused += 1;
            }
        }
    }
    assert!(compared > 10 && refused > 100, "{compared} compared, {refused} refused");
}

#[tokio::test]
async fn an_absurdly_nested_reply_is_an_error() {
    let stored = table::<Forest>().await;
    for (open, close) in [("{\"L\":[", "]}"), ("{\"M\":{\"a\":", "}}"), ("{\"X\":[", "]}")] {
        let nested = [open.repeat(50_000), "{\"N\":\"1\"}".into(), close.repeat(50_000)].concat();
        let (table, _) =
            stored.faulty(move |_| Fault::Answer(200, format!("{{\"Items\":[{{\"a\":{nested}}}]}}")));
        assert_eq!(Plot::query().send(&table).await.unwrap_err().kind(), ErrorKind::Decode);
    }
}
