//! ElectroDB: folded, unescaped keys, and a version attribute without which it ignores an item.

use std::collections::BTreeSet;

use dynamo_entity::{Item, Result, prelude::*};
use jiff::civil::{Date, date};
use serde::Deserialize;

use super::{assert_same_items, exported, loaded, rewritten};

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(pk = "$clinic#patientid_<patient_id:lower>", sk = "$chart#patient_1")]
#[entity(constant("__edb_v__" = "1"), collection(chart, visits: Visit))]
#[serde(rename_all = "camelCase")]
struct Patient {
    patient_id: String,
    full_name: String,
    allergies: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(
    pk = "$clinic#patientid_<patient_id:lower>",
    sk = "$chart#visit_1#day_<day>#visitid_<visit_id:lower>"
)]
#[entity(index(by_doctor, on = "gsi1", pk = "$clinic#doctor_<doctor:lower>", sk = "$visit_1#day_<day>"))]
#[entity(constant("__edb_v__" = "1"))]
#[serde(rename_all = "camelCase")]
struct Visit {
    patient_id: String,
    day: Date,
    visit_id: String,
    doctor: String,
    minutes: u32,
}

#[derive(Debug, Schema)]
#[table(raw, pk = "pk", sk = "sk", type = "__edb_e__", index("gsi1", pk = "gsi1pk", sk = "gsi1sk"))]
enum Clinic {
    Patient(Patient),
    Visit(Visit),
}

const EXPORT: &str = include_str!("../../tables/electrodb.jsonl");

fn items() -> Vec<Item> {
    exported(EXPORT)
}

fn ids(visits: Vec<Visit>) -> BTreeSet<String> {
    visits.into_iter().map(|visit| visit.visit_id).collect()
}

#[tokio::test]
async fn every_item_reads_and_is_written_back_the_same() -> Result<()> {
    assert_same_items(rewritten!(Clinic { Patient, Visit }, &items()), &items());
    Ok(())
}

#[tokio::test]
async fn queries_fold_their_arguments_and_keep_the_fields() -> Result<()> {
    let table = loaded::<Clinic>(&items()).await;
    let patient = Patient {
        patient_id: "P-1a".into(),
        full_name: "Inês Prado".into(),
        allergies: ["latex".into()].into(),
    };
    let set = |ids: &[&str]| ids.iter().map(|id| id.to_string()).collect::<BTreeSet<_>>();
    let march = date(2026, 3, 1)..=date(2026, 3, 31);

    assert_eq!(Patient::key("p-1A").get().send(&table).await?, Some(patient.clone()));
    assert_eq!(Patient::key("P_2").get().send(&table).await?.unwrap().allergies, set(&[]));
    let chart = Patient::chart("P-1a").send(&table).await?;
    assert_eq!((&chart[0], chart.len()), (&PatientChart::Patient(patient), 4));
    assert_eq!(
        ids(Patient::chart("P-1a").visits().day_in(march.clone()).send(&table).await?),
        set(&["V1", "V2"])
    );
    assert_eq!(ids(Patient::chart("P-1a").visits().latest(1).send(&table).await?), set(&["V3"]));
    assert_eq!(
        ids(Visit::by_doctor("Ada Okafor").day_in(march).send(&table).await?),
        set(&["V1", "V2", "V4"])
    );
    assert_eq!(
        ids(Visit::by_doctor("Ada Okafor").day_in(..date(2026, 3, 31)).send(&table).await?),
        set(&["V1"])
    );
    assert_eq!(ids(Visit::by_doctor("ÉMILE ROY").send(&table).await?), set(&["V3"]));
    Ok(())
}

#[tokio::test]
async fn a_final_sigma_is_folded_as_javascript_does() -> Result<()> {
    let export = EXPORT.replace("visitid_v3", "visitid_νικος").replace("V3", "ΝΙΚΟΣ");
    let table = loaded::<Clinic>(&exported(&export)).await;
    let day = date(2026, 4, 1);
    let visit = Visit::key("P-1a", day, "ΝΙΚΟΣ").get().send(&table).await?.unwrap();
    Visit { visit_id: "ΝΙΚΟΣΑ".into(), ..visit }.put().send(&table).await?;

    let found = Visit::query("P-1a").day_eq(day).visit_id_starts_with("ΝΙΚΟΣ").send(&table).await?;

    assert_eq!(ids(found), ["ΝΙΚΟΣ".into(), "ΝΙΚΟΣΑ".into()].into());
    Ok(())
}

#[test]
fn keys_are_equal_when_they_name_one_item() {
    let keys = [Patient::key("P-1a"), Patient::key("p-1A"), Patient::key("P_2")];
    assert_eq!(keys[0], keys[1]);
    assert_ne!(keys[0], keys[2]);
    assert_eq!(keys.into_iter().collect::<std::collections::HashSet<_>>().len(), 2);
}

#[tokio::test]
async fn an_update_writes_the_index_key_that_electrodb_would() -> Result<()> {
    let table = loaded::<Clinic>(&items()).await;
    let (logged, log) = table.logged();
    let moved = Visit::key("P-1a", date(2026, 4, 1), "V3")
        .update()
        .set(Visit::DOCTOR, "Bo #2 $mith")
        .send(&logged)
        .await?;
    moved.save().send(&logged).await?;

    assert_eq!(log.operations(), ["UpdateItem", "UpdateItem"]);
    let expected = EXPORT.replace("Émile Roy", "Bo #2 $mith").replace("émile roy", "bo #2 $mith");
    assert_same_items(table.raw_items().await, &exported(&expected));
    Ok(())
}
