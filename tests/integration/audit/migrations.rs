//! A user's function in a backfill.

use dynamo_entity::{
    ErrorKind,
    admin::{Backfill, FindingKind::*, ScanOptions, backfill},
    prelude::*,
};

use super::{model::*, races::raced};

fn renaming_go(table: &Table<Club>) -> Backfill<Club> {
    backfill(table, ScanOptions::default()).migrate(|score: &mut Score| {
        if score.game == "go" {
            score.game = "weiqi".into();
        }
    })
}

fn weiqi(id: &str, points: u32) -> Score {
    Score { game: "weiqi".into(), ..score(id, points) }
}

#[tokio::test]
async fn a_migration_writes_only_the_items_that_it_changes() {
    let old = |score: &Score| stored(score).with("legacy", text("keep me"));
    let before = [old(&score("ann", 1)).without(&["Type"]), old(&weiqi("bob", 2)), stored(&note("ann", 1))];
    let table = club(before.clone()).await;
    let faults = [(MissingType, 1), (Unmigrated, 1)];
    assert_eq!(counts(&renaming_go(&table).run().await.unwrap().repairs), faults);
    assert_holds(&table, before).await;

    assert_eq!(counts(&renaming_go(&table).apply().run().await.unwrap().repairs), faults);
    assert_holds(&table, [old(&weiqi("ann", 1)), old(&weiqi("bob", 2)), stored(&note("ann", 1))]).await;

    let (logged, log) = table.logged();
    assert_eq!(renaming_go(&logged).apply().run().await.unwrap().repairs, []);
    assert_eq!(log.operations(), ["Scan"; 4]);
}

#[tokio::test]
async fn a_migration_neither_undoes_an_update_nor_revives_an_item() {
    let table = club([stored(&score("ann", 1))]).await;
    let updated = raced(&table, "UpdateItem", async |table| {
        Score::key("ann").update().add(Score::POINTS, 5).send(&table).await.unwrap();
    });
    renaming_go(&updated).apply().run().await.unwrap();
    assert_holds(&table, [stored(&weiqi("ann", 6))]).await;

    table.put_raw(stored(&score("ann", 1))).await;
    let deleted = raced(&table, "UpdateItem", async |table| {
        Score::key("ann").delete().send(&table).await.unwrap();
    });
    assert_eq!(renaming_go(&deleted).apply().run().await.unwrap().repairs, []);
    assert_holds(&table, []).await;
}

#[tokio::test]
async fn a_migration_can_move_items_but_not_onto_others() {
    let (blocked, blocker) = (stored(&score("BOB", 2)), stored(&score("bob", 3)));
    let table = club([stored(&score("ANN", 1)).without(&["Type"]), blocked.clone(), blocker.clone()]).await;
    let lowering =
        backfill(&table, ScanOptions::default()).migrate(|score: &mut Score| score.id.make_ascii_lowercase());
    assert_eq!(counts(&lowering.apply().run().await.unwrap().unresolved), [(Unwritable, 1)]);
    assert_holds(&table, [stored(&score("ann", 1)), blocked, blocker]).await;
}

#[tokio::test]
async fn a_migration_can_cure_a_duplicate() {
    let twin = Member { email: "ann@example.com".into(), ..member("twin") };
    let table = club([stored(&member("ann")), marker("ann", "ann"), stored(&twin)]).await;
    let curing = backfill(&table, ScanOptions::default())
        .migrate(|member: &mut Member| member.email = format!("{}@example.com", member.id));
    assert!(curing.apply().run().await.unwrap().is_clean());
    let items = table.raw_items().await;
    assert!(items.contains(&marker("ann", "ann")) && items.contains(&marker("twin", "twin")));
}

#[tokio::test]
async fn a_migration_skips_an_item_whose_fields_name_another() {
    let items = [stored(&score("ann", 1)).with("PK", text("MEMBER#copy")), stored(&weiqi("ann", 2))];
    let table = club(items.clone()).await;
    let report = renaming_go(&table).apply().run().await.unwrap();
    assert_eq!((counts(&report.repairs), counts(&report.unresolved)), (vec![], vec![(WrongPrimaryKey, 1)]));
    assert_holds(&table, items).await;
}

#[tokio::test]
async fn two_migrations_of_one_entity_are_refused() {
    let twice = renaming_go(&*club([]).await).migrate(|score: &mut Score| score.points = 0);
    assert_eq!(twice.run().await.unwrap_err().kind(), ErrorKind::InvalidInput);
}
