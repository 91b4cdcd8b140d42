//! Different values give different keys, keys parse back, and sort keys order as their values do.

use std::{cmp::Reverse, fmt::Debug};

use dynamo_entity::{Item, prelude::*};
use fastrand::Rng;
use jiff::{Timestamp, civil};
use serde::{Deserialize, Serialize};

use super::{
    sample::{Ksuid, Name, Phase, Rank, any, word},
    text,
};

/// Checks the laws on `values`. `kept` is what a key keeps of a value, and `order` is how that sorts.
fn check<V: Debug + PartialEq, O: Ord>(
    values: &[V],
    attribute: &str,
    write: impl Fn(&V) -> Item,
    read: impl Fn(&Item) -> Option<V>,
    kept: impl Fn(&V) -> V,
    order: Option<&dyn Fn(V) -> O>,
) {
    let mut keys = Vec::new();
    for value in values {
        let item = write(value);
        assert_eq!(read(&item), Some(kept(value)), "{item:?} does not parse back");
        keys.push((text(&item, attribute).to_owned(), value));
    }
    keys.sort_by(|left, right| left.0.cmp(&right.0));
    for [(key, value), (next_key, next)] in keys.array_windows() {
        assert_eq!(key == next_key, kept(value) == kept(next), "{value:?} and {next:?}");
        if let Some(order) = order {
            assert_eq!(
                key.cmp(next_key),
                order(kept(value)).cmp(&order(kept(next))),
                "{value:?} and {next:?}"
            );
        }
    }
}

/// Tests one template as a partition key and as a sort key.
macro_rules! laws {
    ($name:ident, $template:tt, { $($field:ident: $type:ty = $sample:expr),+ $(,)? }
        $(, kept = $kept:expr)? $(, order = $order:expr)? $(, ordered = $ordered:literal)?) => {
        #[test]
        fn $name() {
            #[derive(Serialize, Deserialize, Entity)]
            #[entity(pk = $template, sk = "-")]
            struct InPartition { $($field: $type),+ }
            #[derive(Serialize, Deserialize, Entity)]
            #[entity(pk = "-", sk = $template)]
            struct InSort { $($field: $type),+ }
            #[derive(Schema)]
            enum Partitions { InPartition(InPartition) }
            #[derive(Schema)]
            enum Sorts { InSort(InSort) }

            type Values = ($($type,)+);
            let rng = &mut Rng::with_seed(1);
            let mut values: Vec<Values> = Vec::new();
            for _ in 0..150 {
                // Each differs from the one before in one field, so that every field decides some order.
                $(let mut $field: $type = $sample(rng);)+
                let all = [$(stringify!($field)),+];
                for changed in all {
                    $(if changed == stringify!($field) { $field = $sample(rng); })+
                    values.push(($(Clone::clone(&$field),)+));
                }
            }
            let kept = |values: &Values| {
                let ($($field,)+) = Clone::clone(values);
                or!($($kept)?, ($($field,)+))
            };
            let order = |($($field,)+): Values| or!($($order)?, ($($field,)+));
            check::<_, ()>(
                &values,
                "PK",
                |($($field,)+)| Partitions::key_to_item(&InPartition::key($($field),+)).unwrap(),
                |item| InPartition::key_fields(&Partitions::key_from_item(item)?),
                kept,
                None,
            );
            check(
                &values,
                "SK",
                |($($field,)+)| Sorts::key_to_item(&InSort::key($($field),+)).unwrap(),
                |item| InSort::key_fields(&Sorts::key_from_item(item)?),
                kept,
                or!($($ordered)?, true).then_some(&order),
            );
        }
    };
}

/// The first expression, or the second if it is left out.
macro_rules! or {
    (, $default:expr) => {
        $default
    };
    ($given:expr, $default:expr) => {
        $given
    };
}

laws!(unsigned_integers, "N#<a>#<b>-<c>x<d>#<e>#<f>", {
    a: u8 = any, b: u16 = any, c: u32 = any, d: u64 = any, e: usize = any, f: u128 = any,
});

laws!(signed_integers, "<a>-<b>#<c>x<d>#<e>#<f>", {
    a: i8 = any, b: i16 = any, c: i32 = any, d: i64 = any, e: isize = any, f: i128 = any,
});

laws!(escaped_text, "<a>#<b>#AND#<c>", { a: String = any, b: Name = any, c: String = any });

laws!(text_that_is_the_whole_template, "<a>", { a: String = |rng| any::<String>(rng) + "#" });

laws!(jiff_and_chrono, "<a>#<b>#<c>-<d>#<e>#<f>", {
    a: Timestamp = any, b: civil::DateTime = any, c: civil::Date = any,
    d: chrono::DateTime<chrono::Utc> = any, e: chrono::NaiveDateTime = any, f: chrono::NaiveDate = any,
});

laws!(the_time_crate, "<a>#<b>#<c>#<d>", {
    a: time::OffsetDateTime = any, b: time::UtcDateTime = any, c: time::PrimitiveDateTime = any, d: time::Date = any,
});

laws!(ids_labels_and_own_types, "<a>#<b>-<c>#<d>#<e>#<f>#<g:upper>#<h:lower>", {
    a: uuid::Uuid = any, b: ulid::Ulid = any, c: bool = any, d: Phase = any, e: Rank = any, f: Ksuid = any,
    g: uuid::Uuid = any, h: ulid::Ulid = any,
});

laws!(widths_and_desc, "<a:06>#<b:03>#<c:desc>#<d:desc>#<e:02,desc>#<f:desc>#<g:desc>#<h:025>", {
    a: u32 = |rng| any::<u32>(rng) % 1_000_000, b: i32 = |rng| any::<i32>(rng).clamp(-1000, 999),
    c: u128 = any, d: i128 = any, e: i8 = |rng| any::<i8>(rng).clamp(-100, 99),
    f: Timestamp = any, g: civil::Date = any, h: i64 = any,
}, order = (a, b, Reverse(c), Reverse(d), Reverse(e), Reverse(f), Reverse(g), h));

laws!(folded_text, "<a:lower>#<b:upper>#<c:upper>", { a: String = any, b: String = any, c: Phase = any },
    kept = (a.to_lowercase().replace('ς', "σ"), b.to_uppercase(), c));

fn floor(at: Timestamp, nanoseconds: i128) -> Timestamp {
    Timestamp::from_nanosecond(at.as_nanosecond().div_euclid(nanoseconds) * nanoseconds).unwrap()
}

const SECOND: i128 = 1_000_000_000;

laws!(cut_instants, "<a:year>#<b:month>#<c:date>#<d:hour>#<e:s,desc>#<f:ms>", {
    a: civil::Date = any, b: civil::DateTime = any,
    c: Timestamp = any, d: Timestamp = any, e: Timestamp = any, f: Timestamp = any,
}, kept = (
    a.first_of_year(), b.first_of_month().start_of_day(),
    floor(c, 86_400 * SECOND), floor(d, 3600 * SECOND), floor(e, SECOND), floor(f, SECOND / 1000),
), order = (a, b, c, d, Reverse(e), f));

laws!(raw_parts, "<a:raw>|<b:raw>-<c:raw>#<d:raw>", {
    a: String = any, b: i64 = any, c: u16 = any, d: String = any,
}, ordered = false);

laws!(raw_parts_that_keep_their_order, "<a:raw,04>/<b:raw>", {
    a: u16 = |rng| any::<u16>(rng) % 10_000, b: String = |rng| word(rng, " #$/aé", 4),
});

#[test]
fn a_field_of_a_nested_struct() {
    #[derive(Serialize, Deserialize, Fields)]
    struct Owner {
        name: String,
        age: i8,
    }
    #[derive(Serialize, Deserialize, Entity)]
    #[entity(pk = "PETS", sk = "<owner.name>#<owner.age>")]
    struct Pet {
        owner: Owner,
    }
    #[derive(Schema)]
    enum Pets {
        Pet(Pet),
    }
    let rng = &mut Rng::with_seed(2);
    let values: Vec<(String, i8)> = (0..1000).map(|_| (any(rng), any(rng))).collect();
    check(
        &values,
        "SK",
        |(name, age)| Pets::to_item(&Pet { owner: Owner { name: name.clone(), age: *age } }).unwrap(),
        |item| Pet::key_fields(&Pets::key_from_item(item)?),
        Clone::clone,
        Some(&|values| values),
    );
}
