use std::borrow::Cow;

use crate::{KeyKind, KeyPart, KeyValue, Numeric, Ordered, item::Stored, schema::Form};

macro_rules! texts {
    ($($type:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl KeyPart for $type {
            fn to_key(&self) -> KeyValue {
                KeyValue::text(&**self)
            }

            fn from_key(value: KeyValue) -> Option<Self> {
                value.into_text().map(Self::from)
            }
        }

        impl Stored for $type {
            const FORM: Form = Form::Text;
        }

        #[diagnostic::do_not_recommend]
        impl Ordered for $type {}
    )+};
}

texts!(String, Box<str>, Cow<'static, str>);

macro_rules! integers {
    ($kind:ident, $make:ident, $read:ident: $($type:ty => $digits:literal),+) => {$(
        #[diagnostic::do_not_recommend]
        impl KeyPart for $type {
            const KIND: KeyKind = KeyKind::$kind($digits);

            fn to_key(&self) -> KeyValue {
                KeyValue::$make(*self as _)
            }

            fn from_key(value: KeyValue) -> Option<Self> {
                value.$read()?.try_into().ok()
            }
        }

        impl Stored for $type {
            const FORM: Form = Form::Number;
        }

        #[diagnostic::do_not_recommend]
        impl Ordered for $type {
            const SORTS_AS_TEXT: bool = false;
        }

        #[diagnostic::do_not_recommend]
        impl Numeric for $type {
            const LIMITS: Option<(i128, u128)> = Some((Self::MIN as i128, Self::MAX as u128));
        }
    )+};
}

// `usize` and `isize` have the width of 64 bits everywhere, so that keys do not depend on the machine.
integers!(Unsigned, unsigned, as_unsigned: u8 => 3, u16 => 5, u32 => 10, u64 => 20, usize => 20, u128 => 39);
integers!(Signed, signed, as_signed: i8 => 3, i16 => 5, i32 => 10, i64 => 19, isize => 19, i128 => 39);

macro_rules! floats {
    ($($type:ty),+) => {$(
        impl Stored for $type {
            const FORM: Form = Form::Number;
        }

        #[diagnostic::do_not_recommend]
        impl Ordered for $type {
            const SORTS_AS_TEXT: bool = false;
        }

        #[diagnostic::do_not_recommend]
        impl Numeric for $type {}
    )+};
}

floats!(f32, f64);

#[diagnostic::do_not_recommend]
impl KeyPart for bool {
    const KIND: KeyKind = KeyKind::Label(&["false", "true"]);

    fn to_key(&self) -> KeyValue {
        KeyValue::text(self.to_string())
    }

    fn from_key(value: KeyValue) -> Option<Self> {
        value.into_text()?.parse().ok()
    }
}
