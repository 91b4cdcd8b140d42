//! DynamoDB's numbers: up to 38 significant digits, compared and added exactly.

use std::{cmp::Ordering, fmt};

/// `mantissa` × 10^`exponent`, with no trailing zero in the mantissa.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Number {
    mantissa: i128,
    exponent: i32,
}

impl Number {
    const MAX_DIGITS: i32 = 38;

    /// `None` unless `text` is a number that DynamoDB can store.
    pub fn parse(text: &str) -> Option<Self> {
        let (digits, exponent) = match text.split_once(['e', 'E']) {
            Some((digits, exponent)) => (digits, exponent.parse::<i16>().ok()?.into()),
            None => (text, 0),
        };
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        if fraction.starts_with(['-', '+']) {
            return None;
        }
        let joined = [whole, fraction].concat();
        let significant = joined.trim_end_matches('0');
        let zeros = i32::try_from(joined.len() - significant.len()).ok()?;
        if zeros > 0 && matches!(significant, "" | "-" | "+") {
            return Some(Self::default());
        }
        Self::new(significant.parse().ok()?, exponent + zeros - i32::try_from(fraction.len()).ok()?)
    }

    fn new(mut mantissa: i128, mut exponent: i32) -> Option<Self> {
        if mantissa == 0 {
            return Some(Self::default());
        }
        while mantissa % 10 == 0 {
            (mantissa, exponent) = (mantissa / 10, exponent + 1);
        }
        let number = Self { mantissa, exponent };
        (number.digits() <= Self::MAX_DIGITS && (-129..=126).contains(&number.magnitude())).then_some(number)
    }

    pub fn digits(self) -> i32 {
        self.mantissa.unsigned_abs().checked_ilog10().map_or(0, |log| log as i32 + 1)
    }

    /// The number of digits before the point.
    fn magnitude(self) -> i32 {
        self.digits() + self.exponent
    }

    fn scaled_to(self, exponent: i32) -> Option<i128> {
        self.mantissa.checked_mul(10i128.checked_pow(u32::try_from(self.exponent - exponent).ok()?)?)
    }

    pub fn checked_add(self, other: Self) -> Option<Self> {
        match (self.mantissa, other.mantissa) {
            (0, _) => Some(other),
            (_, 0) => Some(self),
            _ => {
                let exponent = self.exponent.min(other.exponent);
                Self::new(self.scaled_to(exponent)?.checked_add(other.scaled_to(exponent)?)?, exponent)
            }
        }
    }

    pub fn negated(self) -> Self {
        Self { mantissa: -self.mantissa, ..self }
    }

    pub fn is_negative(self) -> bool {
        self.mantissa < 0
    }

    /// Whole units, rounded towards zero and held within `i64`.
    pub fn truncated(self) -> i64 {
        self.to_string().parse::<f64>().map_or(0, |number| number as i64)
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let size = |number: &Self| {
            let aligned =
                number.mantissa.unsigned_abs() * 10u128.pow((Self::MAX_DIGITS - number.digits()) as u32);
            (number.magnitude(), aligned)
        };
        let by_size = size(self).cmp(&size(other));
        (self.mantissa.signum().cmp(&other.mantissa.signum())).then(if self.is_negative() {
            by_size.reverse()
        } else {
            by_size
        })
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Plain decimal, with no exponent and no needless zero.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.is_negative() { "-" } else { "" };
        let places = self.exponent.unsigned_abs() as usize;
        if self.exponent >= 0 {
            return write!(f, "{}{:0<places$}", self.mantissa, "");
        }
        let digits = format!("{:0width$}", self.mantissa.unsigned_abs(), width = places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        write!(f, "{sign}{whole}.{fraction}")
    }
}
