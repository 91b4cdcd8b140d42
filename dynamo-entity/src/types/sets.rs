use std::{
    any::TypeId,
    collections::{BTreeSet, HashSet},
};

use aws_sdk_dynamodb::types::AttributeValue;
use serde::Serialize;

use crate::{
    item::{Fault, Stored, Value, into_set, to_value},
    schema::{Form, Respell},
};

impl<T: Serialize + 'static, S> Stored for HashSet<T, S> {
    const FORM: Form = Form::Set;
    const RESPELL: Option<Respell> = Some(respell_members::<T>);

    fn store(&self) -> Result<AttributeValue, Fault> {
        self.iter().map(store_member).collect::<Result<_, _>>().map(into_set)
    }
}

impl<T: Serialize + 'static> Stored for BTreeSet<T> {
    const FORM: Form = Form::Set;
    const RESPELL: Option<Respell> = Some(respell_members::<T>);

    fn store(&self) -> Result<AttributeValue, Fault> {
        self.iter().map(store_member).collect::<Result<_, _>>().map(into_set)
    }
}

fn store_member<T: Serialize + 'static>(member: &T) -> Result<AttributeValue, Fault> {
    #[cfg(feature = "rust_decimal")]
    if let Some(decimal) = (member as &dyn std::any::Any).downcast_ref::<rust_decimal::Decimal>() {
        return decimal.store();
    }
    to_value(member)
}

/// Decimals are read from text, so that they do not pass through `f64`.
fn respell_members<T: 'static>(set: Value<'_>) -> Option<AttributeValue> {
    let exact_numbers: &[TypeId] = &[
        #[cfg(feature = "rust_decimal")]
        TypeId::of::<rust_decimal::Decimal>(),
    ];
    match exact_numbers.contains(&TypeId::of::<T>()).then(|| set.to_attribute())? {
        AttributeValue::Ns(digits) => Some(AttributeValue::Ss(digits)),
        _ => None,
    }
}
