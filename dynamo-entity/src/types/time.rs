use time::{Date, OffsetDateTime, PrimitiveDateTime, UtcDateTime};

use super::temporal::{respell_instant, temporal};
use crate::KeyValue;

temporal!(OffsetDateTime, Instant, respell: Some(respell_instant::<Self>),
    to: |time| KeyValue::time(time.checked_to_utc()),
    from: |value| value.as_time().map(OffsetDateTime::from));

temporal!(UtcDateTime, Instant, respell: Some(respell_instant::<Self>),
    to: |time| KeyValue::time(Some(*time)),
    from: |value| value.as_time());

temporal!(PrimitiveDateTime, CivilInstant, respell: Some(respell_instant::<Self>),
    to: |time| KeyValue::time(Some(time.as_utc())),
    from: |value| value.as_time().map(|time| PrimitiveDateTime::new(time.date(), time.time())));

temporal!(Date, Date, respell: Some(respell_instant::<Self>),
    to: |date| KeyValue::time(Some(date.midnight().as_utc())),
    from: |value| value.as_time().map(UtcDateTime::date));
