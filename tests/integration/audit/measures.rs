//! An audit's counts, sizes, units and partitions.

use dynamo_entity::{
    admin::{self, ScanOptions},
    batch_write, estimate,
    prelude::*,
};

use super::model::*;

/// A note of exactly `bytes`.
fn sized(id: &str, number: u32, bytes: usize) -> Note {
    let empty = Note { text: String::new(), ..note(id, number) };
    Note { text: "x".repeat(bytes - estimate::<Club, _>(&empty).unwrap().bytes), ..empty }
}

#[tokio::test]
async fn sizes_and_units_are_those_of_the_items() {
    let table = club([stored(&member("ann")), marker("ann", "ann")]).await;
    let sizes = (0..88).map(|step| 200 + step).chain([1024, 1025]).chain([4096; 8]).chain([5000, 9001]);
    let notes = sizes.clone().zip(0..).map(|(bytes, number)| sized("ann", number, bytes).put());
    batch_write(notes.collect::<Vec<_>>()).send(&table).await.unwrap();

    let report = audit(&table).await;
    let [members, notes, scores] = &report.entities[..] else { panic!("{report}") };
    assert_eq!((members.items, notes.items, scores.items), (1, 100, 0));
    assert_eq!(notes.bytes.total, sizes.sum::<usize>() as u64);
    assert_eq!((notes.bytes.p50, notes.bytes.p90, notes.bytes.p99, notes.bytes.max), (249, 1025, 5120, 9001));
    let histogram: Vec<_> = notes.histogram.iter().map(|bucket| (bucket.up_to, bucket.items)).collect();
    assert_eq!(
        histogram,
        [(224, 25), (256, 32), (320, 31), (1024, 1), (1280, 1), (4096, 8), (5120, 1), (10240, 1)]
    );

    // Each is written to the table and to GSI1.
    assert!((notes.write_units.mean - 2.0 * (89.0 + 2.0 + 32.0 + 5.0 + 9.0) / 100.0).abs() < 1e-9);
    assert_eq!((notes.write_units.max, notes.read_units.max, notes.indexed["GSI1"]), (18.0, 1.5, 100));
    // The item and its marker in a transaction, and one index entry.
    assert_eq!((members.write_units.mean, members.read_units.mean), (5.0, 0.5));
}

#[tokio::test]
async fn the_largest_partitions_are_exact_however_the_scan_is_cut() {
    let table = club([stored(&score("m03", 1))]).await;
    let notes =
        (1..=14).flat_map(|count| (0..count).map(move |number| sized(&format!("m{count:02}"), number, 200)));
    batch_write(notes.map(|note| note.put()).collect::<Vec<_>>()).send(&table).await.unwrap();
    let expected: Vec<_> =
        (5..=14).rev().map(|count| (format!("MEMBER#m{count:02}"), count, 200 * count)).collect();

    for options in [ScanOptions::default().segments(1), ScanOptions::default().segments(3).page_size(4)] {
        let report = admin::audit(&table, options).await.unwrap();
        let largest = report.largest_partitions.iter();
        let largest: Vec<_> =
            largest.map(|found| (found.key.as_str().to_owned(), found.items, found.bytes)).collect();
        assert_eq!((&largest, report.partitions), (&expected, 14));

        let [mixed, plain] = &report.sample_partitions[..] else { panic!("{report}") };
        let entities: Vec<_> = mixed.rows.iter().map(|row| row.entity).collect();
        assert_eq!((mixed.key.as_str(), entities), ("MEMBER#m03", vec!["Note", "Note", "Note", "Score"]));
        assert_eq!((mixed.entities["Note"].items, mixed.entities["Note"].bytes), (3, 600));
        assert_eq!((plain.items, plain.rows.len()), (4, 3));
    }
}

#[tokio::test]
async fn markers_are_checked_in_batches() {
    let ids = (0..30).map(|id| id.to_string());
    let table = club(ids.flat_map(|id| [stored(&member(&id)), marker(&id, &id)])).await;
    let (logged, log) = table.logged();
    assert!(admin::audit(&logged, ScanOptions::default().segments(1)).await.unwrap().is_clean());
    assert_eq!(log.operations(), ["Scan", "BatchGetItem"]);
}
