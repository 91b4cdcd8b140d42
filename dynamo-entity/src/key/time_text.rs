//! Instants as text of one length, so that the text sorts as the time does.

use time::{OffsetDateTime, UtcDateTime, format_description::well_known::Rfc3339};

/// `2026-04-19T12:00:00.000000000`, for years 0000 to 9999.
pub(crate) fn instant_text(time: UtcDateTime) -> String {
    let (year, month, day) = time.to_calendar_date();
    let (hour, minute, second, nanosecond) = time.as_hms_nano();
    let month = u8::from(month);
    format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{nanosecond:09}")
}

/// Reads any RFC 3339 instant.
pub(crate) fn parse_instant(text: &str) -> Option<UtcDateTime> {
    OffsetDateTime::parse(text, &Rfc3339).ok()?.checked_to_utc()
}

/// Reads a leading stretch of [`instant_text`] as the first instant that starts so.
pub(super) fn parse_cut_instant(text: &str) -> Option<UtcDateTime> {
    let rest = "0000-01-01T00:00:00.000000000Z".get(text.len()..)?;
    parse_instant(&[text, rest].concat())
}

/// Whether `time` is the first instant whose text starts with its first `length` characters.
pub(super) fn starts_a_bucket(time: UtcDateTime, length: usize) -> bool {
    parse_cut_instant(&instant_text(time)[..length]) == Some(time)
}
