use aws_sdk_dynamodb::types::{
    AttributeDefinition, KeySchemaElement, KeyType, ProvisionedThroughput, ScalarAttributeType,
};
use dynamo_entity::{
    admin::{diff_table, provision},
    prelude::*,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{model::*, run};
use crate::support::{
    engine::{Engine, table},
    faults::Fault,
    shop::{self, Shop},
};

#[derive(Schema)]
enum Bare {
    OrderItem(shop::OrderItem),
}

#[tokio::test]
async fn creates_a_missing_table_once() {
    let engine = Engine::start().await;
    let table = engine.table::<Ledger>(engine.config());
    let (status, printed) = run(&table, &["diff"]).await;
    assert!(status == 1 && printed.contains("does not exist"), "{printed}");
    assert_eq!(
        run(&table, &["table"]).await,
        (0, "Created the table.\nThe table has all that the schema needs.\n".into())
    );
    assert_eq!(run(&table, &["diff"]).await, (0, "No changes.\n".into()));
    assert_eq!(provision(&table).await.unwrap(), Default::default());
}

#[tokio::test]
async fn adds_indexes_and_expiry_and_keeps_what_the_schema_does_not_name() {
    let old = table::<Shop>().await;
    shop::user("7").put().send(&old).await.unwrap();
    let table = old.engine.table::<Ledger>(old.engine.config());
    assert_eq!(
        diff_table(&table).await.unwrap().to_string(),
        "[needs a table change] table: the index `Flags` is new
[needs a table change] table: the index `Slim` is new
[needs a table change] table: expiry by `until` is new
[harmless] table: the index `GSI1` is not in the schema
[harmless] table: the index `GSI2` is not in the schema
"
    );
    let report = provision(&table).await.unwrap();
    assert_eq!(
        (report.added_indexes.join(" "), report.enabled_expiry.as_deref()),
        ("Flags Slim".into(), Some("until"))
    );
    assert!(report.is_clean() && !report.created);

    Entry { flag: Some("red".into()), ..entry("a", 1) }.put().send(&table).await.unwrap();
    assert_eq!(Entry::flagged("red").send(&table).await.unwrap().len(), 1);
    assert_eq!(shop::User::by_email("7@example.com").send(&old).await.unwrap(), [shop::user("7")]);
}

#[tokio::test]
async fn waits_for_each_index_before_it_adds_the_next() {
    let old = table::<Bare>().await;
    let mut polls_left = 0;
    let (slow, log) = old.faulty(move |request| match &*request.operation {
        "UpdateTable" => {
            assert_eq!(std::mem::replace(&mut polls_left, 2), 0, "an index is still being built");
            Fault::None
        }
        "DescribeTable" if polls_left > 0 => {
            polls_left -= 1;
            // First the index is not yet listed, and then it is being built.
            let reply = Box::new(move |reply: &mut Value| {
                match (polls_left, &mut reply["Table"]["GlobalSecondaryIndexes"]) {
                    (1, indexes) => *indexes = json!([]),
                    (_, indexes) => indexes[0]["IndexStatus"] = json!("CREATING"),
                }
            });
            Fault::Rewrite { request: request.body.clone(), reply }
        }
        _ => Fault::None,
    });
    let report = provision(&Table::<Shop>::new(slow.client().clone(), slow.name())).await.unwrap();
    assert!(report.is_clean());
    assert_eq!(log.operations().iter().filter(|operation| *operation == "UpdateTable").count(), 2);
}

#[tokio::test]
async fn a_provisioned_tables_new_index_gets_its_capacity() {
    let on_demand = table::<Bare>().await;
    let (logged, log) = on_demand.logged();
    let table = Table::<Shop>::new(logged.client().clone(), format!("{}-provisioned", logged.name()));
    let capacity = ProvisionedThroughput::builder().read_capacity_units(7).write_capacity_units(3);
    let mut request = table
        .client()
        .create_table()
        .table_name(table.name())
        .provisioned_throughput(capacity.build().unwrap());
    for (name, side) in [("PK", KeyType::Hash), ("SK", KeyType::Range)] {
        let attribute =
            AttributeDefinition::builder().attribute_name(name).attribute_type(ScalarAttributeType::S);
        let key = KeySchemaElement::builder().attribute_name(name).key_type(side);
        request = request.attribute_definitions(attribute.build().unwrap()).key_schema(key.build().unwrap());
    }
    request.send().await.unwrap();
    assert!(provision(&table).await.unwrap().is_clean());
    let update = log.take().into_iter().find(|request| request.operation == "UpdateTable").unwrap();
    let capacity = &update.body["GlobalSecondaryIndexUpdates"][0]["Create"]["ProvisionedThroughput"];
    assert_eq!(*capacity, json!({"ReadCapacityUnits": 7, "WriteCapacityUnits": 3}));
}

#[tokio::test]
async fn what_would_take_a_deletion_is_reported_and_not_done() {
    #[derive(Serialize, Deserialize, Entity)]
    #[entity(pk = "A#<id>", sk = "A", index(slim, on = "Slim", pk = "B#<id>"), index(flags, on = "Flags", pk = id))]
    #[entity(index(near, on = "Near", local, sk = id))]
    struct Clash {
        id: String,
        #[entity(expires)]
        ends: jiff::Timestamp,
    }
    #[derive(Schema)]
    enum Clashing {
        Clash(Clash),
    }
    let old = table::<Ledger>().await;
    let (logged, log) = old.logged();
    let (status, printed) =
        run(&Table::<Clashing>::new(logged.client().clone(), old.name()), &["table"]).await;
    assert_eq!(status, 1);
    for problem in [
        "`Flags` goes from the keys",
        "`Slim` must hold more",
        "`Near` is new and local",
        "from `until` to `ends`",
    ] {
        assert!(printed.contains(problem), "{printed}");
    }
    let (status, printed) = run(&Table::<Arcade>::new(logged.client().clone(), old.name()), &["table"]).await;
    assert!(status == 1 && printed.contains("the primary key goes from `PK` (S), `SK` (S)"), "{printed}");
    assert!(log.operations().iter().all(|operation| operation.starts_with("Describe")));
}
