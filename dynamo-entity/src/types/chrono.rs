use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, Utc};

use super::temporal::temporal;
use crate::KeyValue;

const NANOSECONDS: u32 = 1_000_000_000;

temporal!(DateTime<Utc>, Instant, respell: None,
    // A leap second has more nanoseconds than a second, and becomes that second's last.
    to: |time| {
        let fraction = time.timestamp_subsec_nanos().min(NANOSECONDS - 1);
        KeyValue::instant(i128::from(time.timestamp()) * i128::from(NANOSECONDS) + i128::from(fraction))
    },
    from: |value| value.as_time().and_then(|time| DateTime::from_timestamp(time.unix_timestamp(), time.nanosecond())));

temporal!(NaiveDateTime, CivilInstant, respell: None,
    to: |time| time.and_utc().to_key(),
    from: |value| Some(DateTime::<Utc>::from_key(value)?.naive_utc()));

temporal!(NaiveDate, Date, respell: None,
    to: |date| KeyValue::date(date.year(), date.month() as u8, date.day() as u8),
    from: |value| value.as_date().and_then(|(year, month, day)| NaiveDate::from_ymd_opt(year, month.into(), day.into())));
