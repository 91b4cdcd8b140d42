//! The SDK's errors as this crate's.

use std::{error::Error as _, fmt::Write};

use aws_sdk_dynamodb::{
    error::{ProvideErrorMetadata, SdkError},
    operation::RequestId,
    types::{
        ThrottlingReason,
        error::{ProvisionedThroughputExceededException, RequestLimitExceeded, ThrottlingException},
    },
};

use crate::{Error, ErrorKind};

const THROTTLING_CODES: [&str; 4] = [
    "ProvisionedThroughputExceededException",
    "ThrottlingException",
    "RequestLimitExceeded",
    "ThrottlingError",
];

/// The messages of these can quote the request's keys, values or headers.
const QUOTING_CODES: [&str; 4] = [
    "ValidationException",
    "SerializationException",
    "InvalidSignatureException",
    "IncompleteSignatureException",
];

pub(super) struct Failure(Error);

struct TimedOut;

pub(crate) fn timed_out(error: &Error) -> bool {
    error.attachment::<TimedOut>().is_some()
}

impl<E: std::error::Error + ProvideErrorMetadata + Send + Sync + 'static> From<SdkError<E>> for Failure {
    fn from(error: SdkError<E>) -> Self {
        let status = error.raw_response().map(|response| response.status().as_u16());
        let answer = code_and_message(&error);
        let (kind, mut message) = match (&error, &answer, status) {
            (_, Some((code, said)), _) => {
                let kind = if THROTTLING_CODES.contains(&&**code) {
                    ErrorKind::Throttled
                } else {
                    ErrorKind::Service
                };
                let said = if QUOTING_CODES.contains(&&**code) { &without_values(said) } else { said };
                (kind, format!("{code}: {said}"))
            }
            (_, _, Some(200..300)) => {
                (ErrorKind::Decode, "the reply is cut short, nested too deep or not DynamoDB's".to_owned())
            }
            (_, _, Some(429)) => (ErrorKind::Throttled, "HTTP status 429".to_owned()),
            (_, _, Some(status)) => (ErrorKind::Service, format!("HTTP status {status}")),
            (SdkError::TimeoutError(_), ..) => (ErrorKind::Transport, "timed out".to_owned()),
            _ => {
                let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
                (
                    ErrorKind::Transport,
                    cause.map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}")),
                )
            }
        };
        let reasons = error
            .as_service_error()
            .and_then(|error| throttling_reasons(error.source()?))
            .unwrap_or_default();
        for (reason, resource) in reasons.iter().filter_map(|reason| reason.reason().zip(reason.resource())) {
            let _ = write!(message, "; {reason} on {resource}");
        }
        if reasons.iter().filter_map(ThrottlingReason::reason).any(|reason| reason.contains("KeyRange")) {
            message.push_str(
                "; one partition key is too hot: spread it with `<shard>` and `shards` in its template",
            );
        }
        if let Some(id) = error.request_id() {
            let _ = write!(message, " (request id {id})");
        }
        let (code, said) = answer.unzip();
        let mut failure = Error::new(kind, message).with_code(code).with_detail(said);
        let is_timeout = match &error {
            SdkError::DispatchFailure(failure) => failure.is_timeout(),
            other => matches!(other, SdkError::TimeoutError(_)),
        };
        if is_timeout {
            failure = failure.with_attachment(TimedOut);
        }
        Self(failure.with_source(error))
    }
}

fn code_and_message<E: std::error::Error + ProvideErrorMetadata>(
    error: &SdkError<E>,
) -> Option<(String, String)> {
    if let Some(code) = error.code() {
        return Some((code.to_owned(), error.message().unwrap_or("no message").to_owned()));
    }
    // An error that a mock builds has no metadata, and displays as its code and message.
    let text = error.as_service_error()?.to_string();
    let (code, said) = text.split_once(": ").unwrap_or((&text, "no message"));
    code.bytes().all(|byte| byte.is_ascii_alphanumeric()).then(|| (code.to_owned(), said.to_owned()))
}

/// `message` up to where it starts to quote, and the broken rule if it names one after that.
pub(super) fn without_values(message: &str) -> String {
    let openings = ["{", "[", "\n", " '", " \"", " value: ", " Value: "];
    let Some(start) = openings.iter().filter_map(|opening| message.find(opening)).min() else {
        return message.to_owned();
    };
    let (said, quoted) = message.split_at(start);
    match quoted.rfind(" failed to satisfy constraint").and_then(|rule| quoted[..rule].rfind("' at '")) {
        Some(end) if said.ends_with("Value") => format!("{said} …{}", &quoted[end + 1..]),
        _ => format!("{} …", said.trim_end()),
    }
}

fn throttling_reasons<'a>(error: &'a (dyn std::error::Error + 'static)) -> Option<&'a [ThrottlingReason]> {
    (error.downcast_ref().map(ProvisionedThroughputExceededException::throttling_reasons))
        .or_else(|| error.downcast_ref().map(ThrottlingException::throttling_reasons))
        .or_else(|| error.downcast_ref().map(RequestLimitExceeded::throttling_reasons))
}

impl Failure {
    pub fn with_kind(self, kind: ErrorKind) -> Self {
        Self(self.0.with_kind(kind))
    }

    pub fn into_error(self, in_doubt: bool) -> Error {
        if in_doubt {
            self.0.with_kind(ErrorKind::OutcomeUnknown).within("the write may or may not have been applied")
        } else {
            self.0
        }
    }
}
