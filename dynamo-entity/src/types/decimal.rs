use aws_sdk_dynamodb::types::AttributeValue;
use rust_decimal::Decimal;

use crate::{
    Numeric, Ordered,
    item::{Fault, Stored},
    schema::Form,
};

impl Stored for Decimal {
    const FORM: Form = Form::Decimal;

    fn store(&self) -> Result<AttributeValue, Fault> {
        Ok(AttributeValue::N(self.normalize().to_string()))
    }
}

#[diagnostic::do_not_recommend]
impl Ordered for Decimal {
    const SORTS_AS_TEXT: bool = false;
}

#[diagnostic::do_not_recommend]
impl Numeric for Decimal {
    const LIMITS: Option<(i128, u128)> =
        Some((Decimal::MIN.mantissa(), Decimal::MAX.mantissa().unsigned_abs()));
}
