//! The bytes of keys in stored format 1. A change here orphans users' items.

use dynamo_entity::prelude::*;
use jiff::{Timestamp, civil};
use serde::{Deserialize, Serialize};

use super::{sample::Phase, text};
use crate::support::shop::{Order, Shop, order};

#[track_caller]
fn assert_documented(cells: &[&str]) {
    let row = cells.iter().map(|cell| format!("| `{cell}` ")).collect::<String>() + "|";
    assert!(include_str!("../../../docs/keys.md").contains(&row), "docs/keys.md lacks {row}");
}

/// Pins the parts of one template, each as a partition key and a sort key writes it.
macro_rules! golden {
    ($name:ident, $template:tt, $($field:ident: $type:ty = $value:expr => $partition:literal, $sort:literal;)+) => {
        #[test]
        fn $name() {
            #[derive(Serialize, Deserialize, Entity)]
            #[entity(pk = $template, sk = $template)]
            struct Row { $($field: $type),+ }
            #[derive(Schema)]
            enum Rows { Row(Row) }

            let item = Rows::to_item(&Row { $($field: $value),+ }).unwrap();
            assert_eq!(text(&item, "PK"), [$($partition),+].join("#"));
            assert_eq!(text(&item, "SK"), [$($sort),+].join("#"));
            $(assert_documented(&[$partition, $sort]);)+
        }
    };
}

fn noon() -> Timestamp {
    "2026-04-19T14:00:00.25+02:00".parse().unwrap()
}

golden! { texts, "<a>#<b>#<c>#<d>#<e>#<f:lower>#<g:upper>#<h:raw>",
    a: String = "Ann Lee".into() => "Ann Lee", "Ann$20Lee";
    b: String = "#1: $5%".into() => "$231: $245%", "$231:$20$245%";
    c: String = "Zoë!\"".into() => "Zoë!\"", "Zoë$21$22";
    d: bool = true => "true", "true";
    e: Phase = Phase::InReview => "in_review", "in_review";
    f: String = "ÉMILE ΟΔΟΣ".into() => "émile οδοσ", "émile$20οδοσ";
    g: String = "Straße".into() => "STRASSE", "STRASSE";
    h: String = "a $5".into() => "a $5", "a $5";
}

golden! { integers, "<a>#<b>#<c>#<d>#<e>#<f:06>#<g:06>#<h:desc>#<i:desc>#<j:desc>#<k:raw>",
    a: u8 = 7 => "7", "007";
    b: u32 = 42 => "42", "0000000042";
    c: i32 = 42 => "42", "0000000042";
    d: i32 = -42 => "-42", "-9999999958";
    e: i64 = i64::MIN => "-9223372036854775808", "-0776627963145224192";
    f: u32 = 42 => "000042", "000042";
    g: i32 = -42 => "-999958", "-999958";
    h: u32 = 42 => "9999999957", "9999999957";
    i: i32 = 42 => "-9999999957", "-9999999957";
    j: i32 = -42 => "0000000041", "0000000041";
    k: i32 = -42 => "-42", "-42";
}

golden! { times, "<a>#<b>#<c>#<d:year>#<e:month>#<f:date>#<g:hour>#<h:s>#<i:ms>#<j:s,desc>",
    a: civil::Date = civil::date(2026, 4, 19) => "2026-04-19", "2026-04-19";
    b: Timestamp = noon() => "2026-04-19T12:00:00.250000000Z", "2026-04-19T12:00:00.250000000Z";
    c: civil::DateTime = civil::date(2026, 4, 19).at(12, 0, 0, 0) => "2026-04-19T12:00:00.000000000", "2026-04-19T12:00:00.000000000";
    d: Timestamp = noon() => "2026", "2026";
    e: Timestamp = noon() => "2026-04", "2026-04";
    f: Timestamp = noon() => "2026-04-19", "2026-04-19";
    g: Timestamp = noon() => "2026-04-19T12", "2026-04-19T12";
    h: Timestamp = noon() => "2026-04-19T12:00:00Z", "2026-04-19T12:00:00Z";
    i: Timestamp = noon() => "2026-04-19T12:00:00.250Z", "2026-04-19T12:00:00.250Z";
    j: Timestamp = noon() => "7973-95-80T87:99:99Z", "7973-95-80T87:99:99Z";
}

golden! { ids, "<a>#<b>",
    a: uuid::Uuid = "67E55044-10B1-426F-9247-BB680E5FE0C8".parse().unwrap()
        => "67e55044-10b1-426f-9247-bb680e5fe0c8", "67e55044-10b1-426f-9247-bb680e5fe0c8";
    b: ulid::Ulid = "01arz3ndektsv4rrffq69g5fav".parse().unwrap()
        => "01ARZ3NDEKTSV4RRFFQ69G5FAV", "01ARZ3NDEKTSV4RRFFQ69G5FAV";
}

golden! { text_that_is_the_whole_template, "<a>",
    a: String = "a #1 $".into() => "a #1 $", "a #1 $";
}

#[test]
fn the_width_of_each_integer_and_the_escapes_of_control_characters() {
    #[derive(Serialize, Deserialize, Entity)]
    #[entity(pk = "T#<text>", sk = "<a>#<b>#<c>#<d>#<e>#<f>#<g>#<h>#<i>#<j>#<k>#<l>")]
    #[entity(index(by_text, on = "GSI1", pk = "T", sk = "T#<text>"))]
    #[derive(Default)]
    struct Zeros {
        text: String,
        a: u8,
        b: u16,
        c: u32,
        d: u64,
        e: usize,
        f: u128,
        g: i8,
        h: i16,
        i: i32,
        j: i64,
        k: isize,
        l: i128,
    }
    #[derive(Schema)]
    enum Widths {
        Zeros(Zeros),
    }
    let item = Widths::to_item(&Zeros { text: "\0\n\x1f\x7f".into(), ..Zeros::default() }).unwrap();
    let widths: Vec<usize> = text(&item, "SK").split('#').map(str::len).collect();
    assert_eq!(widths, [3, 5, 10, 20, 20, 39, 3, 5, 10, 19, 19, 39]);
    assert_eq!([text(&item, "PK"), text(&item, "GSI1SK")], ["T#\0\n\x1f\x7f", "T#$00$0A$1F\x7f"]);
}

/// The hashes are those of the reference implementation of XXH3.
#[test]
fn shards() {
    #[derive(Serialize, Deserialize, Entity)]
    #[entity(pk = "VOTES#<poll>#<shard>", sk = "VOTER#<voter>", shards = 100)]
    struct Vote {
        poll: String,
        voter: String,
    }
    #[derive(Schema)]
    enum Votes {
        Vote(Vote),
    }
    #[derive(Serialize, Deserialize, Entity)]
    #[entity(pk = size, index(all, on = "GSI1", pk = "ALL#<shard>", shards = 100))]
    struct Bolt {
        size: rust_decimal::Decimal,
    }
    #[derive(Schema)]
    enum Bolts {
        Bolt(Bolt),
    }
    let indexed = |order: Order| Shop::to_item(&order).unwrap();
    assert_eq!(text(&indexed(order("42", 19, "o123")), "GSI1PK"), "STATUS#active#4");
    assert_documented(&["USER#42\\0ORDER#2026-04-19#o123", "369978196929504704", "10", "4"]);
    assert_eq!(text(&indexed(order("7", 1, "o1")), "GSI1PK"), "STATUS#active#2");

    let vote = Votes::key_to_item(&Vote::key("poll#1", "Zoë B")).unwrap();
    assert_eq!(text(&vote, "PK"), "VOTES#poll$231#70");
    assert_documented(&["VOTES#poll$231#\\0VOTER#Zoë$20B", "1221717143133334670", "100", "70"]);

    let bolt = Bolts::to_item(&Bolt { size: "1.50".parse().unwrap() }).unwrap();
    assert_eq!(text(&bolt, "GSI1PK"), "ALL#76");
    assert_documented(&["1.5\\0", "13182098837638962476", "100", "76"]);
}
