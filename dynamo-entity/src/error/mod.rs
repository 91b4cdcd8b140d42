//! The crate's one error type.

mod kind;

use std::{any::Any, fmt, sync::Arc};

pub use kind::ErrorKind;

use crate::Item;

/// A `Result` whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed operation.
///
/// Match on [`kind`](Self::kind). `Display` and `Debug` name entities, fields and tables but never
/// key or field values, so an error is safe to log; the accessors give the values.
#[derive(Clone)]
pub struct Error(Arc<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
    code: Option<String>,
    field: Option<String>,
    constraint: Option<&'static str>,
    operation: Option<usize>,
    detail: Option<String>,
    key: Option<Item>,
    /// A value from a higher layer, which also defines the accessor for it.
    attachment: Option<Arc<dyn Any + Send + Sync>>,
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// DynamoDB's error code, such as `ResourceNotFoundException`.
    pub fn code(&self) -> Option<&str> {
        self.0.code.as_deref()
    }

    /// The field or attribute at fault.
    pub fn field(&self) -> Option<&str> {
        self.0.field.as_deref()
    }

    /// The `unique` constraint whose value is taken.
    pub fn constraint(&self) -> Option<&'static str> {
        self.0.constraint
    }

    /// The position, from zero, of the operation that failed a transaction.
    pub fn operation(&self) -> Option<usize> {
        self.0.operation
    }

    /// The primary key of the item at fault.
    pub fn key(&self) -> Option<&Item> {
        self.0.key.as_ref()
    }

    /// What DynamoDB, or a field's own `Serialize` or `Deserialize`, said in full. It may quote values.
    pub fn detail(&self) -> Option<&str> {
        self.0.detail.as_deref()
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Arc::new(Details {
            kind,
            message: message.to_string(),
            source: None,
            code: None,
            field: None,
            constraint: None,
            operation: None,
            detail: None,
            key: None,
            attachment: None,
        }))
    }

    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    pub(crate) fn invalid_field(field: &str, problem: impl fmt::Display) -> Self {
        Self::invalid(format_args!("field `{field}` {problem}")).with_field(field)
    }

    pub(crate) fn attachment<T: Any>(&self) -> Option<&T> {
        self.0.attachment.as_deref()?.downcast_ref()
    }

    fn edit(mut self, change: impl FnOnce(&mut Details)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Puts `context` before the message.
    pub(crate) fn within(self, context: impl fmt::Display) -> Self {
        self.edit(|details| details.message = format!("{context}: {}", details.message))
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        self.edit(|details| details.kind = kind)
    }

    pub(crate) fn with_source(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.edit(|details| details.source = Some(Arc::new(source)))
    }

    pub(crate) fn with_code(self, code: Option<String>) -> Self {
        self.edit(|details| details.code = code)
    }

    pub(crate) fn with_field(self, field: &str) -> Self {
        self.edit(|details| details.field = Some(field.to_owned()))
    }

    pub(crate) fn with_constraint(self, name: &'static str) -> Self {
        self.edit(|details| details.constraint = Some(name))
    }

    pub(crate) fn with_operation(self, position: usize) -> Self {
        self.edit(|details| details.operation = Some(position))
    }

    pub(crate) fn with_detail(self, detail: Option<String>) -> Self {
        self.edit(|details| details.detail = detail)
    }

    pub(crate) fn with_key(self, key: Item) -> Self {
        self.edit(|details| details.key = Some(key))
    }

    pub(crate) fn with_attachment(self, attachment: impl Any + Send + Sync) -> Self {
        self.edit(|details| details.attachment = Some(Arc::new(attachment)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

// Not derived: the source's `Debug` prints the whole HTTP reply, items included.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.0.kind, self.0.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}
