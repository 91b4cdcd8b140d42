//! The user's names and the generated ones do not get in each other's way.

use dynamo_entity::{Result, prelude::*};
use serde::{Deserialize, Serialize};

use super::{stored, text};
use crate::support::engine::table;

/// One use of everything that the derives emit, with no name from the prelude.
macro_rules! model {
    ($($krate:tt)*) => {
        #[derive(::serde::Serialize, ::serde::Deserialize, ::dynamo_entity::KeyPart)]
        #[key_part($($krate)*)]
        pub struct Id(pub ::std::primitive::u32);

        #[derive(::serde::Serialize, ::serde::Deserialize, ::dynamo_entity::KeyPart)]
        #[key_part($($krate)*)]
        pub enum Colour {
            Red,
        }

        #[derive(::serde::Serialize, ::serde::Deserialize, ::dynamo_entity::Fields)]
        #[fields($($krate)*)]
        pub struct Paint {
            pub colour: Colour,
        }

        #[derive(::serde::Deserialize, ::dynamo_entity::Entity)]
        #[entity($($krate)*)]
        #[entity(pk = "SHED#<id>", sk = "<rank:03>#SHED", collection(tools: Tool), constant("v" = 1))]
        #[entity(index(painted, on = "GSI1", pk = "<paint.colour>#<shard>", sk = rank, shards = 2, when(dry = true), projection = Label))]
        #[entity(unique(with_rank, key = "RANK#<rank>"))]
        pub struct Shed {
            #[entity(key_only)]
            pub id: Id,
            pub rank: ::std::primitive::u8,
            pub paint: ::std::option::Option<Paint>,
            pub dry: ::std::primitive::bool,
            #[entity(version)]
            pub version: ::std::primitive::u64,
            #[entity(created)]
            pub created: ::std::option::Option<::jiff::Timestamp>,
            #[entity(expires)]
            pub until: ::std::option::Option<::jiff::Timestamp>,
        }

        #[derive(::serde::Deserialize, ::dynamo_entity::Entity)]
        #[entity($($krate)*)]
        #[entity(pk = "SHED#<shed>", sk = "<number>#TOOL")]
        pub struct Tool {
            pub shed: Id,
            pub number: ::std::primitive::u8,
        }

        #[derive(::serde::Deserialize, ::dynamo_entity::Projection)]
        #[projection(of = Shed, $($krate)*)]
        pub struct Label {
            pub rank: ::std::primitive::u8,
        }

        #[derive(::dynamo_entity::Schema)]
        #[table(index("GSI1", keys_only), $($krate)*)]
        pub enum Garden {
            Shed(Shed),
            Tool(Tool),
        }
    };
}

#[no_implicit_prelude]
mod no_prelude {
    model!();
}

// Serde's own output needs `str` and `u64` to be the real ones.
#[expect(dead_code, non_camel_case_types, unused_macros)]
mod shadowed {
    pub struct Option;
    pub struct Result;
    pub struct Some;
    pub struct None;
    pub struct Ok;
    pub struct Err;
    pub struct String;
    pub struct Vec;
    pub struct Box;
    pub struct Table;
    pub struct Query;
    pub struct Key;
    pub struct Field;
    pub struct Stage;
    pub struct ShedStage;
    pub struct bool;
    pub trait Clone {}
    pub trait PartialEq {}
    pub trait Debug {}
    pub trait From {}
    pub trait Into {}
    pub mod std {}
    pub mod core {}
    pub mod dynamo_entity {}
    macro_rules! panic {
        () => {};
    }
    macro_rules! matches {
        () => {};
    }
    macro_rules! module_path {
        () => {};
    }

    model!();
}

mod renamed {
    mod facade {
        pub use dynamo_entity as dynamo;
    }

    model!(crate = facade::dynamo);
}

mod renamed_in_quotes {
    use dynamo_entity as dynamo;

    model!(crate = "dynamo");
}

macro_rules! model_works {
    ($($module:ident),+) => {$({
        use $module::{Colour, Garden, Id, Paint, Shed, ShedCollection, Tool};
        let table = table::<Garden>().await;
        let paint = Some(Paint { colour: Colour::Red });
        let shed = Shed { id: Id(1), rank: 7, paint, dry: true, version: 0, created: None, until: None };
        shed.create().send(&table).await?;
        Tool { shed: Id(1), number: 9 }.put().send(&table).await?;

        let labels = Shed::painted(Colour::Red).rank_in(7..).send(&table).await?;
        assert_eq!(labels.iter().map(|label| label.rank).collect::<Vec<_>>(), [7]);
        let later = Shed::collection(Id(1)).rank_in(8..).send(&table).await?;
        assert!(matches!(later[..], [ShedCollection::Tool(Tool { number: 9, .. })]));
        assert_eq!(Shed::with_rank(7).send(&table).await?.unwrap().id.0, 1);
    })+};
}

#[tokio::test]
async fn output_needs_no_name_from_its_surroundings() -> Result<()> {
    model_works!(no_prelude, shadowed, renamed, renamed_in_quotes);
    Ok(())
}

#[expect(dead_code, non_camel_case_types)]
mod shadowed_primitives {
    use ::std::{primitive, string::String};
    use dynamo_entity::{Entity, KeyPart, Schema};

    struct str;
    struct u8;
    struct u32;
    struct u64;
    struct usize;
    struct i128;

    #[derive(KeyPart)]
    pub struct Code(pub primitive::u16);

    #[derive(Entity)]
    #[entity(pk = "A#<id>", sk = "<number:04>")]
    pub struct Plain {
        pub id: String,
        pub number: primitive::u16,
    }

    #[derive(Schema)]
    pub enum App {
        Plain(Plain),
    }

    impl<'de> serde::Deserialize<'de> for Plain {
        fn deserialize<D: serde::Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
            Err(serde::de::Error::custom("only written"))
        }
    }
}

#[test]
fn primitive_types_can_be_shadowed() {
    use shadowed_primitives::{App, Plain};
    assert_eq!(text(&stored::<App, _>(&Plain { id: "a".into(), number: 7 }), "SK"), "0007");
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, KeyPart)]
enum LookalikeStage {
    Draft,
}

#[derive(Debug, PartialEq, Deserialize, Entity)]
#[entity(pk = "A#<key>#<shard>", sk = "<value>#<range>#<prefix>#<r#type>#<match>")]
#[entity(index(r#for, on = "GSI1", pk = "<description>", sk = "<stage>"))]
#[entity(index(put, on = "GSI2", pk = r#type, sk = members))]
struct Lookalike {
    key: String,
    shard: u8,
    value: u8,
    range: u8,
    prefix: String,
    r#type: String,
    r#match: bool,
    description: String,
    members: u8,
    projection: u8,
    stage: LookalikeStage,
}

#[derive(Debug, PartialEq, Deserialize, Entity)]
#[entity(pk = "B#<id>", sk = "B", collection(all: Self))]
#[entity(rename(key = address, key_fields = address_fields, query = find, collection = family))]
struct Own {
    id: String,
}

impl Own {
    fn key(&self) -> &'static str {
        "own key"
    }

    fn put(&self) -> &'static str {
        "own put"
    }

    fn query() -> &'static str {
        "own query"
    }
}

#[derive(Debug, Schema)]
enum App {
    Entity(Lookalike),
    Error(Own),
}

#[tokio::test]
async fn fields_can_be_named_like_keywords_and_generated_things() -> Result<()> {
    let table = table::<App>().await;
    let item = || Lookalike {
        key: "k".into(),
        shard: 4,
        value: 1,
        range: 2,
        prefix: "p".into(),
        r#type: "t".into(),
        r#match: true,
        description: "d".into(),
        members: 3,
        projection: 5,
        stage: LookalikeStage::Draft,
    };
    item().put().send(&table).await?;

    let raw = &table.raw_items().await[0];
    assert_eq!([text(raw, "PK"), text(raw, "SK"), text(raw, "type")], ["A#k#4", "001#002#p#t#true", "t"]);
    let narrowed = Lookalike::query("k", 4).value_eq(1).range_eq(2).prefix_eq("p").type_starts_with("t");
    assert_eq!(narrowed.filter(Lookalike::DESCRIPTION.eq("d")).send(&table).await?, [item()]);
    assert_eq!(Lookalike::r#for("d").stage_eq(LookalikeStage::Draft).send(&table).await?, [item()]);
    assert_eq!(Lookalike::put("t").members_in(3..=3).send(&table).await?, [item()]);
    Ok(())
}

#[tokio::test]
async fn the_users_own_functions_win() -> Result<()> {
    let table = table::<App>().await;
    let own = || Own { id: "1".into() };
    dynamo_entity::EntityExt::put(&own()).send(&table).await?;

    assert_eq!([own().key(), own().put(), Own::query()], ["own key", "own put", "own query"]);
    assert_eq!(Own::address("1").get().send(&table).await?, Some(own()));
    assert_eq!(Own::address_fields(&own().primary_key()), Some(("1".to_owned(),)));
    assert_eq!(Own::find("1").send(&table).await?, [own()]);
    assert_eq!(Own::family("1").all().send(&table).await?, [own()]);
    Ok(())
}
