//! `BETWEEN` includes both ends, yet an excluded number or binary is neither read nor paid for.

use std::ops::Bound::{Excluded, Included};

use dynamo_entity::{Budget, Ordered, Result, prelude::*};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::helpers::paged;
use crate::support::engine::table;

#[derive(Debug, Clone, PartialEq)]
struct Digest(Vec<u8>);

impl Ordered for Digest {}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        std::ffi::CString::deserialize(deserializer).map(|bytes| Self(bytes.into_bytes()))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "SAMPLE#<id>")]
#[entity(index(by_level, on = "Levels", pk = "ALL", sk = level))]
#[entity(index(by_digest, on = "Digests", pk = "ALL", sk = digest as binary))]
struct Sample {
    id: u8,
    level: Option<f64>,
    digest: Option<Digest>,
}

#[derive(Debug, Schema)]
enum Samples {
    Sample(Sample),
}

/// With `$values` in order in `$field`, reads between each and the third after it.
macro_rules! check {
    ($field:ident, $values:expr, $query:ident . $range:ident) => {{
        let (table, values) = (table::<Samples>().await, $values);
        let mut samples: Vec<_> =
            (0..values.len() as u8).map(|id| Sample { id, level: None, digest: None }).collect();
        samples.iter_mut().zip(values.clone()).for_each(|(sample, value)| sample.$field = Some(value));
        fill!(table, samples);
        let (metered, meter) = table.metered();
        for (at, window) in values.windows(4).enumerate() {
            let (low, high) = (window[0].clone(), Excluded(window[3].clone()));
            for (low, first) in [(Included(low.clone()), at), (Excluded(low), at + 1)] {
                let found = Sample::$query().$range((low, high.clone())).send(&metered).await?;
                assert_eq!(found, samples[first..at + 3]);
                assert_eq!(meter.take().items_read, found.len() as u64);
            }
        }
        Ok(())
    }};
}

#[tokio::test]
async fn on_a_number() -> Result<()> {
    let levels =
        [-1e20, -100.0, -10.0, -9.999, -1.0, -0.001, -1e-20, 0.0, 1e-20, 0.1, 0.999, 1.0, 10.0, 1e20];
    check!(level, levels, by_level.level_in)
}

#[tokio::test]
async fn on_a_binary() -> Result<()> {
    let digests: [&[u8]; 8] = [&[1], &[1, 1], &[1, 255, 255], &[2], &[2, 1], &[128], &[255], &[255, 255]];
    check!(digest, digests.map(|bytes| Digest(bytes.to_vec())), by_digest.digest_in)
}

#[tokio::test]
async fn pages_get_past_many_items_on_the_bound() {
    let table = table::<Samples>().await;
    let sample = |id| Sample { id, level: Some(if id == 0 { 5.0 } else { 10.0 }), digest: None };
    fill!(table, (0..10).map(sample).collect::<Vec<_>>());

    let query = Sample::by_level().level_in(0.0..10.0).descending().budget(Budget::requests(1));
    assert_eq!(paged(query, 2, &table).await, [sample(0)]);
}
