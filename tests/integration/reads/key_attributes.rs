//! Indexes whose keys are the table's, or the item's own fields.

use dynamo_entity::{Budget, ErrorKind, Result, merge, prelude::*};
use serde::{Deserialize, Serialize};

use super::helpers::{failure, paged, reversed};
use crate::support::engine::table;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "CLUB#<club>", sk = "PLAYER#<name>")]
#[entity(index(by_rank, on = "Local", local, sk = "<rank>"))]
#[entity(index(clubs_of, on = "Inverted", pk = table_sk, sk = table_pk))]
#[entity(index(by_score, on = "Scores", pk = club, sk = score))]
struct Player {
    club: String,
    name: String,
    rank: u8,
    score: i64,
}

#[derive(Debug, Schema)]
enum League {
    Player(Player),
}

fn player(club: &str, name: impl ToString, rank: u8, score: i64) -> Player {
    Player { club: club.into(), name: name.to_string(), rank, score }
}

#[tokio::test]
async fn a_local_index_reorders_a_partition_and_can_be_consistent() -> Result<()> {
    let table = table::<League>().await;
    let players: Vec<_> = (0..5).map(|at| player("a", 9 - at, at * 20, 0)).collect();
    fill!(table, players, [player("b", "x", 1, 0)]);
    let (logged, log) = table.logged();

    assert_eq!(Player::by_rank("a").rank_in(20..).consistent().send(&logged).await?, players[1..]);
    let body = &log.take()[0].body;
    assert_eq!((&body["IndexName"], &body["ConsistentRead"]), (&"Local".into(), &true.into()));
    assert_eq!(paged(Player::by_rank("a").descending(), 2, &table).await, reversed(&players));
    Ok(())
}

#[tokio::test]
async fn an_inverted_index_reads_the_other_side_of_a_relation() -> Result<()> {
    let table = table::<League>().await;
    let memberships = ["a", "b", "c"].map(|club| player(club, "ann", 1, 0));
    fill!(table, memberships, [player("b", "bob", 1, 0)]);

    assert_eq!(Player::clubs_of("ann").send(&table).await?, memberships);
    assert_eq!(paged(Player::clubs_of("ann").descending(), 1, &table).await, reversed(&memberships));
    let (logged, log) = table.logged();
    assert_eq!(paged(Player::clubs_of("ann").club_eq("b"), 1, &logged).await, memberships[1..2]);
    assert_eq!(log.take().len(), 1, "no request may start from the last key of its range");
    Ok(())
}

#[tokio::test]
async fn a_number_key_sorts_by_value() -> Result<()> {
    let table = table::<League>().await;
    let players = [-5, 9, 80, 700].map(|score| player("a", score, 1, score));
    fill!(table, players);
    assert_eq!(Player::by_score("a").latest(3).send(&table).await?, reversed(&players[1..]));
    Ok(())
}

#[tokio::test]
async fn a_filter_on_the_querys_own_key_is_refused() {
    let table = table::<League>().await;
    let outcome = Player::by_score("a").filter(Player::SCORE.gt(1)).send(&table).await;
    assert_eq!(failure(outcome, ErrorKind::InvalidInput, "`_in`").field(), Some("score"));
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "GAME#<id>", index(played, on = "Played", pk = (region, season), sk = (round, venue)))]
struct Game {
    id: u32,
    region: String,
    season: u16,
    round: i32,
    venue: String,
}

#[derive(Debug, Schema)]
enum Fixtures {
    Game(Game),
}

fn game(id: u32, region: &str, round: i32, venue: &str) -> Game {
    Game { id, region: region.into(), season: 2026, round, venue: venue.into() }
}

#[tokio::test]
async fn a_multi_attribute_index_is_narrowed_from_the_left() -> Result<()> {
    let table = table::<Fixtures>().await;
    let games = [
        game(5, "n", -1, "z"),
        game(4, "n", 2, "ab"),
        game(3, "n", 2, "ac"),
        game(2, "n", 2, "b"),
        game(1, "n", 10, "a"),
    ];
    fill!(table, games, [Game { season: 2025, ..game(6, "n", 2, "ab") }, game(7, "s", 2, "ab")]);
    let north = || Game::played("n", 2026);

    assert_eq!(north().send(&table).await?, games);
    assert_eq!(north().round_in(0..10).send(&table).await?, games[1..4]);
    assert_eq!(north().round_eq(2).venue_starts_with("a").send(&table).await?, games[1..3]);
    assert_eq!(north().round_eq(2).venue_eq("b").send(&table).await?, games[3..4]);
    assert_eq!(paged(north().descending(), 1, &table).await, reversed(&games));
    Ok(())
}

#[tokio::test]
async fn a_merged_page_on_a_multi_attribute_index_does_not_read_earlier_pages_again() {
    let table = table::<Fixtures>().await;
    let games: Vec<_> =
        (0..40).map(|id| game(id, ["n", "s"][id as usize % 2], 1, &format!("{id:02}"))).collect();
    fill!(table, games);
    let (metered, meter) = table.metered();
    let both = || merge(["n", "s"].map(|region| Game::played(region, 2026))).budget(Budget::requests(2));

    for (query, wanted) in [(both(), games.clone()), (both().descending(), reversed(&games))] {
        assert_eq!(paged(query, 4, &metered).await, wanted);
        // Reading from the start for each page would take over 220.
        assert!(meter.take().items_read <= 130);
    }
}

#[tokio::test]
async fn a_page_whose_budget_cannot_get_past_its_cursor_fails() -> Result<()> {
    let table = table::<Fixtures>().await;
    let games: Vec<_> = (0..12).map(|id| game(id, if id < 9 { "n" } else { "s" }, 1, "same")).collect();
    fill!(table, games);
    let both = || merge(["n", "s"].map(|region| Game::played(region, 2026)));
    let cursor = both().page(10).send(&table).await?.cursor;

    // No request can step over the north's ties, which the engine may order as it likes.
    let starved = both().budget(Budget::requests(2)).page(1).after(cursor.clone()).send(&table).await;
    match starved {
        Ok(page) => assert_ne!(page.cursor, cursor),
        refused => drop(failure(refused, ErrorKind::BudgetExhausted, "get past its cursor")),
    }
    assert_eq!(both().page(10).after(cursor).send(&table).await?.items.len(), 2);
    Ok(())
}
