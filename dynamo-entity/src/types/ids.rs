use crate::{KeyKind, KeyPart, KeyValue, Ordered, item::Stored, schema::Form};

macro_rules! id {
    ($type:ty, $length:literal) => {
        #[diagnostic::do_not_recommend]
        impl KeyPart for $type {
            const KIND: KeyKind = KeyKind::Fixed($length);

            fn to_key(&self) -> KeyValue {
                KeyValue::text(self.to_string())
            }

            fn from_key(value: KeyValue) -> Option<Self> {
                value.into_text()?.parse().ok()
            }
        }

        impl Stored for $type {
            const FORM: Form = Form::Text;
        }

        #[diagnostic::do_not_recommend]
        impl Ordered for $type {}
    };
}

#[cfg(feature = "ulid")]
id!(ulid::Ulid, 26);

#[cfg(feature = "uuid")]
id!(uuid::Uuid, 36);
