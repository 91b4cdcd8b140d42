//! From the library's errors to HTTP statuses.

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use dynamo_entity::{Error, ErrorKind};
use serde::Serialize;

#[derive(Serialize)]
pub struct Failure {
    #[serde(skip)]
    status: StatusCode,
    error: String,
}

impl Failure {
    pub fn new(status: StatusCode, error: impl Into<String>) -> Self {
        Self { status, error: error.into() }
    }

    pub fn missing(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("there is no such {what}"))
    }

    /// The cause is for the operator: it can name the table.
    fn logged(cause: &Error, status: StatusCode, advice: &str) -> Self {
        eprintln!("{status}: {cause}");
        Self::new(status, advice)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        use ErrorKind::*;
        let status = match error.kind() {
            InvalidInput | InvalidCursor => StatusCode::BAD_REQUEST,
            NotFound => StatusCode::NOT_FOUND,
            AlreadyExists | ValueTaken | VersionConflict | ConditionFailed | OutOfRange => {
                StatusCode::CONFLICT
            }
            Throttled | Contention | Transport => {
                return Self::logged(
                    &error,
                    StatusCode::SERVICE_UNAVAILABLE,
                    "nothing was changed: try again",
                );
            }
            OutcomeUnknown => {
                let advice = "the change may have been made: check before you repeat it";
                return Self::logged(&error, StatusCode::GATEWAY_TIMEOUT, advice);
            }
            _ => return Self::logged(&error, StatusCode::INTERNAL_SERVER_ERROR, "the request failed"),
        };
        // These messages name fields and constraints, and hold nobody's values.
        Self::new(status, error.to_string())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}
