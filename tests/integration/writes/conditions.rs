//! `only_if` on every kind of write.

use dynamo_entity::{Condition, ErrorKind, Result, prelude::*};
use serde_json::json;

use super::fixtures::*;
use crate::support::engine::{item, table};

/// DynamoDB judges the first write, and the library the second, from the item that it has read.
#[tokio::test]
async fn dynamodb_and_the_library_judge_each_condition_alike() -> Result<()> {
    let table = table::<Office>().await;
    let stored = Parcel { tags: texts(["x"]), sizes: [("a.b".into(), 4)].into(), ..parcel() };
    stored.put().send(&table).await?;
    let (yes, no) = (|| Parcel::COUNT.eq(10), || Parcel::COUNT.eq(9));
    let truths = [
        yes(),
        Parcel::COUNT.ne(9),
        Parcel::COUNT.lt(100),
        Parcel::COUNT.le(10),
        Parcel::COUNT.gt(9),
        Parcel::COUNT.ge(10),
        Parcel::COUNT.between(10, 10),
        !Parcel::COUNT.between(11, 9),
        Parcel::COUNT.is_in((0..150).rev()),
        !Parcel::COUNT.is_in(11..161),
        !Parcel::COUNT.is_in([0u8; 0]),
        Parcel::LABEL.starts_with("bo"),
        Parcel::LABEL.contains("ox"),
        Parcel::STOPS.contains("b"),
        Parcel::TAGS.contains("x"),
        Parcel::TAGS.eq(&stored.tags),
        Parcel::DIMS.eq(&stored.dims),
        Parcel::DIMS.field(Dims::H).eq(3),
        Parcel::SIZES.key("a.b").gt(3),
        Parcel::STOPS.at(3).is_none(),
        Parcel::NOTE.ne("x"),
        Parcel::NOTE.eq(None::<String>),
        !Parcel::BALANCE.lt(1),
        Condition::exists(),
        no().or(yes().and(yes())),
        !(yes().or(no())).and(no()),
        !!(yes().and(Parcel::COUNT.is_in([10])).and(!no().or(no()))),
    ];
    for (position, truth) in truths.into_iter().enumerate() {
        for (condition, holds) in [(truth.clone(), true), (!truth, false)] {
            let expected = if holds { Ok(()) } else { Err(ErrorKind::ConditionFailed) };
            let put = stored.put().only_if(condition.clone()).send(&table).await;
            assert_eq!(put.map(drop).map_err(|error| error.kind()), expected, "put {position}");
            let read = stored.primary_key().update().only_if(condition).send(&table).await;
            assert_eq!(read.map(drop).map_err(|error| error.kind()), expected, "update {position}");
        }
    }
    Ok(())
}

#[tokio::test]
async fn is_none_holds_of_null_and_absent() -> Result<()> {
    let table = table::<Office>().await;
    for (note, is_none) in
        [(json!({"note": {"S": ""}}), false), (json!({"note": {"NULL": true}}), true), (json!({}), true)]
    {
        table.put_raw(Office::to_item(&parcel())?.into_iter().chain(item(note)).collect()).await;
        assert_eq!(parcel().delete().only_if(Parcel::NOTE.is_none()).send(&table).await.is_ok(), is_none);
        assert_eq!(reload(&table, &parcel()).await.is_none(), is_none);
    }
    Ok(())
}

#[tokio::test]
async fn expressions_have_only_the_parentheses_they_need() -> Result<()> {
    let table = table::<Office>().await;
    let (logged, log) = table.logged();
    let [a, b, c] = [1, 2, 3].map(|count| Parcel::COUNT.eq(count));
    let condition = !a.clone().and(b.clone().or(c.clone())).or(!a).or(b.and(c));
    parcel().put().send(&table).await?;
    parcel().put().only_if(condition).send(&logged).await.unwrap_err();
    let sent = log.take().remove(0).body;
    let expression = sent["ConditionExpression"].as_str().unwrap();
    let expected =
        "NOT (#n2 = :v1 AND (#n2 = :v2 OR #n2 = :v3) OR NOT (#n2 = :v4) OR #n2 = :v5 AND #n2 = :v6)";
    assert!(expression.ends_with(expected), "{expression}");
    assert_eq!(sent["ExpressionAttributeValues"].as_object().unwrap().len(), 7);
    Ok(())
}

#[tokio::test]
async fn a_failed_condition_gives_the_item_and_prints_none_of_it() -> Result<()> {
    let table = table::<Office>().await;
    let stored =
        created(&table, Parcel { id: "secret-id".into(), label: "secret-label".into(), ..parcel() }).await;
    let (logged, log) = table.logged();
    let wrong = || Parcel::LABEL.eq("secret-guess");
    let errors = [
        stored.put().only_if(wrong()).send(&logged).await.unwrap_err(),
        stored.update().add(Parcel::COUNT, 1).only_if(wrong()).send(&logged).await.unwrap_err(),
        stored.delete().only_if(wrong()).send(&logged).await.unwrap_err(),
        stored.create().send(&logged).await.unwrap_err(),
    ];
    assert_eq!(log.operations(), ["PutItem", "UpdateItem", "DeleteItem", "PutItem"]);
    assert_eq!(
        errors.each_ref().map(|error| error.kind())[2..],
        [ErrorKind::ConditionFailed, ErrorKind::AlreadyExists]
    );
    for error in errors {
        assert_eq!((error.current(), error.current::<Task>()), (Some(stored.clone()), None));
        assert_eq!(error.key(), Some(&Office::key_to_item(&stored.primary_key())?));
        assert!(!format!("{error} {error:?}").contains("secret"));
    }
    Ok(())
}

#[tokio::test]
async fn a_condition_is_judged_of_no_item_too() -> Result<()> {
    let table = table::<Office>().await;
    let error = parcel().put().only_if(Condition::exists()).send(&table).await.unwrap_err();
    assert_eq!((error.kind(), error.current::<Parcel>()), (ErrorKind::ConditionFailed, None));
    assert_eq!(
        kind(parcel().delete().only_if(Condition::exists()).send(&table).await),
        ErrorKind::ConditionFailed
    );
    assert_eq!(
        kind(parcel().upsert().only_if(Parcel::COUNT.eq(10)).send(&table).await),
        ErrorKind::ConditionFailed
    );
    parcel().delete().send(&table).await?;
    assert_eq!(table.raw_items().await, []);
    parcel().put().only_if((!Condition::exists()).or(Parcel::COUNT.lt(10))).send(&table).await?;
    assert_eq!(reload(&table, &parcel()).await, Some(parcel()));
    Ok(())
}

#[tokio::test]
async fn explain_shows_the_requests_and_sends_none() -> Result<()> {
    let table = table::<Office>().await;
    let (logged, log) = table.logged();
    let blind = Task::key("t").update().set(Task::FLAGGED, false).explain(&logged)?;
    assert!(blind.starts_with("UpdateItem") && blind.contains("REMOVE GSI3PK, GSI3SK"), "{blind}");
    assert!(Task::key("t").update().add(Task::DUE, 1).explain(&logged)?.starts_with("GetItem"));
    let claim = guest(1, "A@x").create().explain(&logged)?;
    assert!(claim.starts_with("TransactWriteItems") && claim.contains("EMAIL#a@x"), "{claim}");
    assert!(log.take().is_empty());
    Ok(())
}
