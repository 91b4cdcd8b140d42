/// What went wrong, for matching.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value or a request was refused locally, and nothing was written.
    InvalidInput,
    /// A cursor or checkpoint is garbled, or belongs to another read.
    InvalidCursor,
    /// A stored item does not fit its entity, or a reply is malformed.
    Decode,
    /// `latest`, `send` or another read that must be complete ran out of its budget.
    BudgetExhausted,
    /// The item to change does not exist, or has expired.
    NotFound,
    /// The key to create is in use.
    AlreadyExists,
    /// The stored item is no longer at the version that was loaded.
    VersionConflict,
    /// Another item holds a unique value. [`Error::constraint`](super::Error::constraint) names it.
    ValueTaken,
    /// An `only_if` condition does not hold. [`Error::current`](super::Error::current) gives the item.
    ConditionFailed,
    /// The stored item cannot take the change: a sum would leave its field's range, or a path
    /// leads nowhere.
    OutOfRange,
    /// Other writers kept changing the item. Nothing was written, and a later try can succeed.
    Contention,
    /// DynamoDB refused the request for lack of capacity, even after retries.
    Throttled,
    /// A write was sent and no answer settled it: it may or may not have been applied.
    OutcomeUnknown,
    /// DynamoDB refused the request for another reason. [`Error::code`](super::Error::code) gives it.
    Service,
    /// A read got no answer, or a write could not be sent.
    Transport,
    /// A local file or socket failed.
    Io,
}
