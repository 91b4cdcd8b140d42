//! Instants as text of one length, so that the text sorts as the time does.

use time::{OffsetDateTime, UtcDateTime, format_description::well_known::Rfc3339};

/// `2026-04-19T12:00:00.000000000`, for years 0000 to 9999.
pub(crate) fn instant_text(time: UtcDateTime) -> String {
    let (year, month, day) = time.to_calendar_date();
    let (hour, minute, second, nanosecond) = time.as_hms_nano();
    let [month, day, hour, minute, second] = [month.into(), day, hour, minute, second].map(u32::from);
    // By hand, as padded `format!` arguments were the largest cost of a put.
    let mut digits = *b"0000-00-00T00:00:00.000000000";
    let units = [year.unsigned_abs(), month, day, hour, minute, second, nanosecond];
    for (mut end, mut number) in [4usize, 7, 10, 13, 16, 19, 29].into_iter().zip(units) {
        while number > 0 {
            end -= 1;
            (digits[end], number) = (b'0' + (number % 10) as u8, number / 10);
        }
    }
    let mut text = String::with_capacity(digits.len() + "Z".len());
    text.push_str(str::from_utf8(&digits).unwrap_or_default());
    text
}

/// Reads any RFC 3339 instant.
pub(crate) fn parse_instant(text: &str) -> Option<UtcDateTime> {
    OffsetDateTime::parse(text, &Rfc3339).ok()?.checked_to_utc()
}

/// Reads a leading stretch of [`instant_text`] as the first instant that starts so.
pub(super) fn parse_cut_instant(text: &str) -> Option<UtcDateTime> {
    let rest = "0000-01-01T00:00:00.000000000Z".get(text.len()..)?;
    // A leap second parses, as another instant's text.
    parse_instant(&[text, rest].concat()).filter(|_| text.get(17..19) != Some("60"))
}

/// Whether `time` is the first instant whose text starts with its first `length` characters.
pub(super) fn starts_a_bucket(time: UtcDateTime, length: usize) -> bool {
    parse_cut_instant(&instant_text(time)[..length]) == Some(time)
}
