//! Names come out as serde itself writes them.

use std::collections::BTreeSet;

use dynamo_entity::{KeyPart, prelude::*};
use serde::{Deserialize, Serialize};

use super::stored;

macro_rules! agree_with_serde {
    ($($test:ident: $rule:literal,)+) => {$(
        #[test]
        #[expect(non_snake_case, non_camel_case_types)]
        fn $test() {
            #[derive(Default, Serialize, Deserialize, Entity)]
            #[entity(pk = "A")]
            #[serde(rename_all = $rule)]
            struct Awkward {
                plain: u8,
                two_words: u8,
                x_1y_z2: u8,
                _leading: u8,
                trailing_: u8,
                double__under: u8,
                hasCAPS_in: u8,
                r#loop: u8,
                a_été: u8,
                #[serde(rename = "kept_As-is")]
                renamed: u8,
                #[serde(default, rename(serialize = "both", deserialize = "both"), alias = "old")]
                both_ways: u8,
            }

            #[derive(Schema)]
            #[table(untyped)]
            enum App {
                Awkward(Awkward),
            }

            #[derive(Clone, Copy, Debug, PartialEq, Serialize, KeyPart)]
            #[serde(rename_all = $rule)]
            enum Label {
                Plain,
                TwoWords,
                HTTPServer,
                V2Beta3,
                Snake_Case,
                r#lower,
                CaféÉté,
                #[serde(rename = "kept_As-is")]
                Renamed,
            }

            let ours = stored::<App, _>(&Awkward::default()).into_keys().filter(|name| name != "PK");
            let serde = serde_json::to_value(Awkward::default()).unwrap();
            assert_eq!(ours.collect::<BTreeSet<_>>(), serde.as_object().unwrap().keys().cloned().collect());
            use Label::*;
            for label in [Plain, TwoWords, HTTPServer, V2Beta3, Snake_Case, lower, CaféÉté, Renamed] {
                assert_eq!(label.to_key().into_text().unwrap(), serde_json::to_value(label).unwrap());
                assert_eq!(Label::from_key(label.to_key()), Some(label));
            }
        }
    )+};
}

agree_with_serde! {
    lowercase: "lowercase",
    uppercase: "UPPERCASE",
    pascal_case: "PascalCase",
    camel_case: "camelCase",
    snake_case: "snake_case",
    screaming_snake_case: "SCREAMING_SNAKE_CASE",
    kebab_case: "kebab-case",
    screaming_kebab_case: "SCREAMING-KEBAB-CASE",
}
