//! Typed single-table design for DynamoDB.
#![cfg_attr(any(doc, doctest), doc = concat!("\n\n", include_str!("../README.md")))]
#![warn(missing_docs)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "admin")]
pub mod admin;
mod derived;
#[cfg(any(doc, doctest))]
pub mod docs;
mod error;
mod estimate;
mod expr;
mod item;
mod key;
#[cfg(feature = "local")]
mod local;
mod plan;
mod read;
#[expect(missing_docs, reason = "public only for the derives' output")]
mod schema;
pub mod stream;
mod table;
mod transport;
mod types;
mod write;

pub use aws_sdk_dynamodb;
pub use dynamo_entity_derive::{Entity, Fields, KeyPart, Projection, Schema};
pub use error::{Error, ErrorKind, Result};
pub use estimate::{EntryEstimate, Estimate, estimate};
pub use expr::{
    Arg, Condition, Contains, Field, KeyPrefix, KeyRange, List, Map, Nests, Numeric, Ordered, Set, role,
};
pub use item::{Entity, Holds, Item, Key, Projection, Record, Schema, Single, Unguarded};
#[cfg(feature = "jiff")]
pub use jiff;
pub use key::{KeyPart, KeyValue};
#[cfg(feature = "local")]
pub use local::LocalEngine;
pub use plan::read::{Budget, Checkpoint, Cursor};
pub use read::{
    BatchGet, Get, KeySet, Lookup, Page, Query, Scan, ScanPage, TransactGet, batch_get, batch_get_stream,
    chain, merge, stage, transact_get,
};
pub use schema::KeyKind;
pub use table::Table;
pub use transport::{Meter, Usage};
pub use write::{
    BatchReport, BatchWrite, Batchable, Check, Conditional, Delete, EntityExt, Put, Transactable,
    Transaction, Unconditional, Update, Write, WriteOutcome, Written, batch_write, batch_write_stream,
};

/// The derives, [`Table`], and the methods of entities.
pub mod prelude {
    pub use dynamo_entity_derive::{Entity, Fields, KeyPart, Projection, Schema};

    pub use crate::{EntityExt as _, Table, item::Schema as _};
}

/// What the derives' output needs. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use std::{
        marker::PhantomData,
        option::Option::{self, None, Some},
        primitive::{bool, str, u64, usize},
        result::Result::{self as StdResult, Err, Ok},
        sync::OnceLock,
    };

    pub use aws_sdk_dynamodb::types::AttributeValue;
    pub use serde::{Deserialize, Serialize};

    pub use crate::{
        derived::*,
        item::{
            Codec, Encoded, Fault, ItemEncoder, KeyArgs, NotOptional, Probe, Row, Stored, ThroughSerde,
            is_version, projection_of, reencode, store_newtype,
        },
        key::{KeyInput, Reach},
        plan::read::Spec,
        schema::{
            Attribute, CollectionDesc, Constant, Cut, EntityDesc, Fold, Form, IndexDecl, InputDesc,
            InputRole, KeyDesc, Layout, Part, PathDesc, Piece, Projected, ProjectedField, Respell, Scalar,
            SchemaDesc, Stamp, UniqueDesc, check,
        },
    };
}
