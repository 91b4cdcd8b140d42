//! Stream records as typed changes.

mod source;

use std::collections::BTreeSet;

use aws_sdk_dynamodb::types::StreamViewType;
use dynamo_entity::{
    ErrorKind, Result,
    prelude::*,
    stream::{Change, Event, RawEvent},
};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;
use source::Stream;

use crate::support::engine::{item, table};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "MEMBER#<id>", sk = "PROFILE", unique(with_email, key = "EMAIL#<email>"))]
struct Member {
    #[entity(key_only)]
    id: String,
    email: String,
    roles: BTreeSet<String>,
    scores: Vec<Option<u8>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "MEMBER#<id>", sk = "PASS#<number>")]
struct Pass {
    id: String,
    number: u32,
    #[entity(expires)]
    until: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Schema)]
enum Club {
    Member(Member),
    Pass(Pass),
}

fn member() -> Member {
    Member {
        id: "a #1".into(),
        email: "é@example.com".into(),
        roles: BTreeSet::new(),
        scores: vec![Some(1), None],
    }
}

fn events(changes: &[Change<Club>]) -> Vec<Event<Club>> {
    let is_marker = |event: &Event<Club>| matches!(event, Event::Marker { .. });
    changes.iter().map(|change| change.event.clone()).filter(|event| !is_marker(event)).collect()
}

#[tokio::test]
async fn every_view_type_gives_typed_changes() -> Result<()> {
    let views = [
        (StreamViewType::NewAndOldImages, true, true),
        (StreamViewType::NewImage, false, true),
        (StreamViewType::OldImage, true, false),
        (StreamViewType::KeysOnly, false, false),
    ];
    for (view, has_old, has_new) in views {
        let table = table::<Club>().await;
        let stream = Stream::open(&table, view).await;
        let (before, key) = (member(), member().primary_key());
        before.create().send(&table).await?;
        let after = key.update().insert(Member::ROLES, ["chair"]).send(&table).await?;
        key.delete().send(&table).await?;

        let changes = stream.changes::<Club>().await?;

        let image = |member: &Member, is_there: bool| is_there.then(|| Club::Member(member.clone()));
        let expected = [
            Event::Insert { new: image(&before, has_new) },
            Event::Modify { old: image(&before, has_old), new: image(&after, has_new) },
            Event::Remove { old: image(&after, has_old), expired: false },
        ];
        assert_eq!(events(&changes), expected);
        let (markers, members): (Vec<_>, Vec<_>) =
            changes.iter().partition(|change| change.event == Event::Marker { constraint: "with_email" });
        assert_eq!(
            markers.iter().map(|change| change.raw.event).collect::<Vec<_>>(),
            [RawEvent::Insert, RawEvent::Remove]
        );
        assert!(markers.iter().all(|change| change.key::<Member>().is_none()));
        for change in members {
            assert_eq!(Member::key_fields(&change.key().unwrap()), Some((before.id.clone(),)));
            assert!(change.key::<Pass>().is_none());
        }
    }
    Ok(())
}

#[tokio::test]
async fn a_removal_by_expiry_says_so_and_shows_the_expired_item() -> Result<()> {
    let table = table::<Club>().await;
    let stream = Stream::open(&table, StreamViewType::NewAndOldImages).await;
    let until = Timestamp::from_second(Timestamp::now().as_second()).unwrap() - SignedDuration::from_mins(1);
    let pass = Pass { id: "a".into(), number: 7, until };
    pass.put().send(&table).await?;
    assert_eq!(table.engine.embedded.delete_expired()?, 1);

    let image = Some(Club::Pass(pass));
    assert_eq!(
        events(&stream.changes().await?),
        [Event::Insert { new: image.clone() }, Event::Remove { old: image, expired: true }]
    );
    Ok(())
}

#[tokio::test]
async fn an_unknown_item_is_kept_raw_and_comes_and_goes_as_an_entity_does() -> Result<()> {
    let table = table::<Club>().await;
    let stream = Stream::open(&table, StreamViewType::NewAndOldImages).await;
    let pass = Pass { id: "a".into(), number: 7, until: Timestamp::from_second(4_000_000_000).unwrap() };
    let newer = item(
        json!({"PK": {"S": "MEMBER#a"}, "SK": {"S": "PASS#0000000007"}, "Type": {"S": "Permit"}, "code": {"B": "c2VjcmV0"}}),
    );
    table.put_raw(newer.clone()).await;
    pass.put().send(&table).await?;
    table.put_raw(newer.clone()).await;

    let changes = stream.changes::<Club>().await?;

    let image = Some(Club::Pass(pass));
    assert_eq!(
        events(&changes),
        [Event::Unknown, Event::Insert { new: image.clone() }, Event::Remove { old: image, expired: false }]
    );
    assert_eq!(changes[0].raw.new, Some(newer));
    assert!(changes[0].key::<Pass>().is_none());
    assert!(!format!("{:?}", changes[0]).contains("MEMBER#a"));
    Ok(())
}

#[tokio::test]
async fn a_known_item_that_does_not_fit_is_an_error() {
    let table = table::<Club>().await;
    let stream = Stream::open(&table, StreamViewType::NewImage).await;
    table.put_raw(item(json!({"PK": {"S": "MEMBER#a"}, "SK": {"S": "PROFILE"}, "Type": {"S": "Member"}, "email": {"N": "1"}}))).await;

    let error = stream.changes::<Club>().await.unwrap_err();

    assert_eq!((error.kind(), error.field()), (ErrorKind::Decode, Some("email")));
}

#[test]
fn a_record_with_nothing_in_it_is_an_error() {
    let record = aws_sdk_dynamodbstreams::types::Record::builder().build();
    assert_eq!(Change::<Club>::try_from(&record).unwrap_err().to_string(), "the stream record has no keys");
}
