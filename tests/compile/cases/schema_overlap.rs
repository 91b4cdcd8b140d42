//! Pairs of entities that can write the same primary key. Each enum is one error.

use dynamo_entity::prelude::*;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, KeyPart)]
enum Status {
    Open,
    Closed,
}

macro_rules! entities {
    ($($name:ident: $partition:literal, $sort:literal;)+) => {$(
        #[derive(Deserialize, Entity)]
        #[entity(pk = $partition, sk = $sort)]
        struct $name {
            id: String,
            text: String,
            number: i32,
            day: Date,
            status: Status,
        }
    )+};
}

entities! {
    Profile: "USER#<id>", "PROFILE";
    Settings: "USER#<text>", "PROFILE";
    AnyText: "USER#<id>", "<text>";
    AnyPartition: "<id>", "PROFILE";
    Order: "USER#<id>", "ORDER#<text>";
    LastOrder: "USER#<id>", "ORDER#last";
    Numbered: "USER#<id>", "ORDER#<number>";
    Negative: "USER#<id>", "ORDER#-9999999958";
    Daily: "USER#<id>", "<day>";
    Epoch: "USER#<id>", "1970-01-01";
    Ticket: "USER#<id>", "<status:upper>#<text>";
    Closed: "USER#<id>", "CLOSED#<day>";
    RawOrder: "USER#<id>", "ORDER#<text:raw>";
    Seventh: "USER#<id>", "ORDER#7";
    Dotted: "USER#<id>", "ORDER#<text:raw>.<number>";
}

#[rustfmt::skip]
mod schemas {
    use super::*;

    #[derive(Schema)] enum OtherFieldNames { A(Profile), B(Settings) }
    #[derive(Schema)] enum BareSortKey { A(Profile), B(AnyText) }
    #[derive(Schema)] enum BarePartitionKey { A(Profile), B(AnyPartition) }
    #[derive(Schema)] enum TextAndLiteral { A(Order), B(LastOrder) }
    #[derive(Schema)] enum TextAndNumber { A(Order), B(Numbered) }
    #[derive(Schema)] enum NumberAndLiteral { A(Numbered), B(Negative) }
    #[derive(Schema)] enum DateAndLiteral { A(Daily), B(Epoch) }
    #[derive(Schema)] enum EnumAndLiteral { A(Ticket), B(Closed) }
    #[derive(Schema)] enum RawTextAtTheEnd { A(RawOrder), B(Dotted) }
    #[derive(Schema)] #[table(raw)] enum RawTable { A(Numbered), B(Seventh) }
}

fn main() {}
