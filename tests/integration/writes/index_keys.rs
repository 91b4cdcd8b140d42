//! Index keys follow every update.

use dynamo_entity::{ErrorKind, Result, Update, prelude::*};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fixtures::*;
use crate::support::{engine::table, faults::Fault};

fn update() -> Update<Task> {
    Task::key("t").update()
}

#[tokio::test]
async fn setting_one_input_of_a_key_moves_the_item() -> Result<()> {
    let table = table::<Office>().await;
    let done = Task { stage: "done".into(), ..task() };
    assert_eq!(lawful(&table, &task(), update().set(Task::STAGE, "done"), &done).await, READ_FIRST);
    assert_eq!(text(&table.raw_items().await[0], "GSI1SK"), Some("done#007"));
    assert_eq!(Task::by_stage().stage_eq("done").send(&table).await?, [done]);
    Ok(())
}

#[tokio::test]
async fn inputs_at_hand_take_one_request() {
    let table = table::<Office>().await;
    let at = Timestamp::UNIX_EPOCH;
    let full = Task { ships_at: Some(at), flagged: true, ..task() };
    let cases = [
        (
            task(),
            update().set(Task::STAGE, "done").set(Task::DUE, 9),
            Task { stage: "done".into(), due: 9, ..task() },
        ),
        (
            task(),
            update().set(Task::DEPOT, "north").set(Task::SHIPS_AT, at).set(Task::FLAGGED, true),
            full.clone(),
        ),
        (full.clone(), update().remove(Task::SHIPS_AT).set(Task::FLAGGED, false), task()),
        (full.clone(), update().add(Task::HOURS, 1), Task { hours: 1, ..full }),
    ];
    for (before, update, after) in cases {
        assert_eq!(lawful(&table, &before, update, &after).await, ONE_REQUEST);
    }
}

#[tokio::test]
async fn both_keys_of_a_sparse_index_come_and_go() -> Result<()> {
    let table = table::<Office>().await;
    let keys = async |index: &str| {
        let stored = table.raw_items().await.remove(0);
        ["PK", "SK"].map(|side| text(&stored, &format!("{index}{side}")).map(str::to_owned))
    };
    Task { flagged: true, ..task() }.create().send(&table).await?;
    assert_eq!(keys("GSI2").await, [None, None]);
    assert_eq!(keys("GSI3").await, [Some("FLAGGED".into()), Some("t".into())]);

    update().set(Task::SHIPS_AT, Timestamp::UNIX_EPOCH).send(&table).await?;
    assert_eq!(
        keys("GSI2").await,
        [Some("DEPOT#north".into()), Some("1970-01-01T00:00:00.000000000Z".into())]
    );
    update().set(Task::FLAGGED, false).send(&table).await?;
    assert_eq!(keys("GSI3").await, [None, None]);
    Ok(())
}

#[tokio::test]
async fn a_key_holds_the_sum_and_not_the_increment() {
    let table = table::<Office>().await;
    lawful(&table, &task(), update().add(Task::DUE, 5), &Task { due: 12, ..task() }).await;
    assert_eq!(text(&table.raw_items().await[0], "GSI1SK"), Some("new#012"));
}

#[tokio::test]
async fn a_stale_copy_lends_no_input() {
    let table = table::<Office>().await;
    let (stored, stale) = (Task { due: 20, ..task() }, task());
    lawful(
        &table,
        &stored,
        stale.update().set(Task::STAGE, "done"),
        &Task { stage: "done".into(), ..stored.clone() },
    )
    .await;
}

#[tokio::test]
async fn an_input_that_changes_after_the_read_is_read_again() -> Result<()> {
    let table = table::<Office>().await;
    task().put().send(&table).await?;
    let other = table.clone();
    let race = overtaken(async move { update().set(Task::DUE, 30).send(&other).await });
    let (raced, log) = table.scripted("UpdateItem", [race]);

    let done = update().set(Task::STAGE, "done").send(&raced).await?;

    assert_eq!(done, Task { stage: "done".into(), due: 30, ..task() });
    assert_eq!(table.raw_items().await, [Office::to_item(&done)?]);
    assert_eq!(log.operations(), [READ_FIRST, READ_FIRST].concat());
    Ok(())
}

#[tokio::test]
async fn a_writer_that_always_loses_gives_up() -> Result<()> {
    let table = table::<Office>().await;
    task().put().send(&table).await?;
    let other = table.clone();
    let (raced, log) = table.faulty(move |request| {
        let other = other.clone();
        match &*request.operation {
            "UpdateItem" => overtaken(async move { update().add(Task::DUE, 1).send(&other).await }),
            _ => Fault::None,
        }
    });
    assert_eq!(kind(update().set(Task::STAGE, "done").send(&raced).await), ErrorKind::Contention);
    assert_eq!(log.operations(), READ_FIRST.repeat(33));
    assert_eq!(reload(&table, &task()).await, Some(Task { due: 40, ..task() }));
    Ok(())
}

#[tokio::test]
async fn leaving_an_index_keeps_a_field_that_only_its_key_held() -> Result<()> {
    let table = table::<Office>().await;
    let mut foreign = Office::to_item(&Task { ships_at: Some(Timestamp::UNIX_EPOCH), ..task() })?;
    foreign.retain(|name, _| name != "depot" && name != "Type");
    table.put_raw(foreign).await;
    assert_eq!(update().remove(Task::SHIPS_AT).send(&table).await?, task());
    assert_eq!(reload(&table, &task()).await, Some(task()));
    Ok(())
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[allow(clippy::duplicated_attributes, reason = "two entries on one index repeat its options")]
#[entity(pk = "PLAYER#<id>", sk = "PLAYER")]
#[entity(index(in_league, on = "GSI1", pk = "LEAGUE#<league>", sk = "<level>#<id>"))]
#[entity(index(by_score, on = "Scores", pk = game, sk = score))]
#[entity(index(by_club, on = "GSI2", pk = "CLUB#<club.name>", sk = "<id>", when(retired = false)))]
#[entity(index(alumni, on = "GSI2", pk = "ALUMNI", sk = "<id>", when(retired = true)))]
struct Player {
    #[entity(key_only)]
    id: String,
    #[entity(key_only)]
    league: String,
    #[entity(key_only)]
    level: u8,
    game: Option<String>,
    score: i64,
    club: Club,
    retired: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Fields)]
struct Club {
    name: String,
    founded: u16,
}

#[derive(Schema)]
enum Game {
    Player(Player),
}

fn player() -> Player {
    let club = Club { name: "Owls".into(), founded: 1900 };
    Player {
        id: "p".into(),
        league: "a#1".into(),
        level: 3,
        game: Some("go".into()),
        score: 10,
        club,
        retired: false,
    }
}

#[tokio::test]
async fn a_key_only_field_is_changed_in_its_index_key() {
    let table = table::<Game>().await;
    let update = || Player::key("p").update();
    let both = update().set(Player::LEAGUE, "b").set(Player::LEVEL, 4);
    let promoted = Player { league: "b".into(), level: 4, ..player() };
    assert_eq!(lawful(&table, &player(), both, &promoted).await, ONE_REQUEST);
    assert_eq!(lawful(&table, &player(), promoted.save(), &promoted).await, ONE_REQUEST);
    lawful(&table, &player(), update().set(Player::LEAGUE, "b"), &Player { league: "b".into(), ..player() })
        .await;
    lawful(&table, &player(), update().modify(|player| player.level = 9), &Player { level: 9, ..player() })
        .await;
    lawful(&table, &player(), update().add(Player::LEVEL, 2), &Player { level: 5, ..player() }).await;
    let stored = table.raw_items().await.remove(0);
    assert_eq!((text(&stored, "GSI1SK"), stored.get("level")), (Some("005#p"), None));
}

#[tokio::test]
async fn two_writers_of_key_only_fields_both_count() -> Result<()> {
    let table = table::<Game>().await;
    player().put().send(&table).await?;
    let (other, level_up) = (table.clone(), || Player::key("p").update().add(Player::LEVEL, 1));
    let (raced, _) = table.scripted("UpdateItem", [overtaken(async move { level_up().send(&other).await })]);
    assert_eq!(level_up().send(&raced).await?.level, 5);
    Ok(())
}

#[tokio::test]
async fn a_field_that_is_a_key_attribute_needs_no_read() -> Result<()> {
    let table = table::<Game>().await;
    let (update, scored) = (|| Player::key("p").update(), Player { score: -5, ..player() });
    assert_eq!(lawful(&table, &player(), update().subtract(Player::SCORE, 15), &scored).await, ONE_REQUEST);
    assert_eq!(Player::by_score("go").score_in(..0).send(&table).await?, [scored]);
    let idle = Player { game: None, ..player() };
    assert_eq!(lawful(&table, &player(), update().remove(Player::GAME), &idle).await, ONE_REQUEST);
    assert_eq!(Player::by_score("go").send(&table).await?, []);

    let error = update().set(Player::GAME, "").send(&table).await.unwrap_err();
    assert_eq!((error.kind(), error.field()), (ErrorKind::InvalidInput, Some("game")));
    Ok(())
}

#[tokio::test]
async fn nested_inputs_and_entries_that_share_an_index_follow_too() {
    let table = table::<Game>().await;
    let (update, retired) = (|| Player::key("p").update(), Player { retired: true, ..player() });
    let moved = Player { club: Club { name: "Bats".into(), founded: 1900 }, ..player() };
    lawful(&table, &player(), update().set(Player::CLUB.field(Club::NAME), "Bats"), &moved).await;
    assert_eq!(lawful(&table, &player(), update().set(Player::RETIRED, true), &retired).await, ONE_REQUEST);
    assert_eq!(lawful(&table, &retired, update().set(Player::RETIRED, false), &player()).await, READ_FIRST);
}
