use dynamo_entity::{admin::describe, prelude::*};
use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use crate::support::shop::{Shop, Status};

#[test]
fn charts_the_entities_and_lists_each_access_pattern() {
    assert_eq!(describe::<Shop>().to_string(), include_str!("shop.md"));
}

#[derive(Serialize, Deserialize, Entity)]
#[entity(pk = "ALL|`", sk = "<id>")]
#[entity(index(a, on = "Enum", pk = "S#<status>"), index(b, on = "Bool", pk = "B#<done>"))]
#[entity(index(c, on = "Time", pk = "T#<at:hour>"), index(d, on = "Both", pk = "<status>#<at:date>"))]
#[entity(index(e, on = "OwnDate", pk = day), index(f, on = "Local", local, sk = day))]
#[entity(index(g, on = "Sharded", pk = "S#<status>#<shard>", sk = "<id>", shards = 4))]
#[entity(index(h, on = "Spread", pk = "<status>#<id>", when(done = false)), index(i, on = "OwnText", pk = id))]
struct Task {
    id: String,
    status: Status,
    done: bool,
    at: Timestamp,
    day: Date,
}

#[derive(Schema)]
enum Tasks {
    Task(Task),
}

#[test]
fn flags_just_the_partition_keys_that_can_run_hot() {
    let hot: Vec<_> = describe::<Tasks>().hot_keys.iter().map(|hot| (hot.index, hot.reason)).collect();
    assert_eq!(
        hot,
        [
            (None, "it is constant"),
            (Some("Enum"), "it varies only by an enum or a bool"),
            (Some("Bool"), "it varies only by an enum or a bool"),
            (Some("Time"), "it varies only by time"),
            (Some("Both"), "it varies only by time and an enum or a bool"),
            (Some("OwnDate"), "it varies only by time"),
        ]
    );
}

#[test]
fn a_template_cannot_break_out_of_its_cell() {
    let markdown = describe::<Tasks>().to_string();
    assert!(markdown.contains("| Task | `` ALL\\|` `` | `<id>` |  |\n"), "{markdown}");
}
