use aws_sdk_dynamodb::types::AttributeValue;
use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, DateTime},
};

use super::temporal::{respell_instant, temporal};
use crate::{KeyValue, item::Value};

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// RFC 3339 allows any number of fractional digits, and jiff reads nine.
fn respell_long(stored: Value<'_>) -> Option<AttributeValue> {
    let is_long = stored.as_text()?.len() > "0000-00-00T00:00:00.000000000Z".len();
    is_long.then(|| respell_instant::<Timestamp>(stored))?
}

temporal!(Timestamp, Instant, respell: Some(respell_long),
    to: |time| KeyValue::instant(time.as_nanosecond()),
    from: |value| Timestamp::from_nanosecond(value.as_instant()?).ok());

temporal!(DateTime, CivilInstant, respell: None,
    to: |time| KeyValue::instant(time.duration_since(EPOCH).as_nanos()),
    from: |value| EPOCH.checked_add(SignedDuration::from_nanos_i128(value.as_instant()?)).ok());

temporal!(Date, Date, respell: None,
    to: |date| KeyValue::date(date.year().into(), date.month() as u8, date.day() as u8),
    from: |value| value.as_date().and_then(|(year, month, day)| Date::new(year as i16, month as i8, day as i8).ok()));
