//! Watches a write's attempts for one that may have been applied without our hearing of it.

use std::{
    error::Error,
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use aws_sdk_dynamodb::config::Builder;
use aws_smithy_runtime_api::{
    box_error::BoxError,
    client::{
        interceptors::{
            Intercept,
            context::{
                BeforeTransmitInterceptorContextRef, FinalizerInterceptorContextRef, InterceptorContext,
            },
        },
        retries::classifiers::{ClassifyRetry, RetryAction},
        runtime_components::RuntimeComponents,
    },
};
use aws_smithy_types::config_bag::ConfigBag;
use tokio::time::Instant;

/// DynamoDB honours a token for ten minutes. The rest is for the wait before a resend, and its journey.
const TOKEN_LIFE: Duration = Duration::from_secs(8 * 60);

/// Whether a write may be sent again after an attempt that may have been applied.
#[derive(Debug, Clone, Copy)]
pub(super) enum Resend {
    Never,
    Until(Instant),
    Always,
}

impl Resend {
    pub fn under_token() -> Self {
        Self::Until(Instant::now() + TOKEN_LIFE)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Doubt(Arc<State>);

#[derive(Debug)]
struct State {
    resend: Resend,
    in_flight: AtomicBool,
    unsettled: AtomicBool,
}

impl Doubt {
    pub fn new(resend: Resend) -> Self {
        Self(Arc::new(State { resend, in_flight: false.into(), unsettled: false.into() }))
    }

    pub fn exists(&self) -> bool {
        self.0.in_flight.load(Relaxed) || self.0.unsettled.load(Relaxed)
    }

    pub fn raise(&self) {
        self.0.unsettled.store(true, Relaxed);
    }

    pub fn allows_resend(&self) -> bool {
        match self.0.resend {
            Resend::Never => !self.exists(),
            Resend::Until(deadline) => !self.exists() || Instant::now() < deadline,
            Resend::Always => true,
        }
    }

    /// The settings under which the SDK reports to this, and resends only when it allows.
    pub fn watching(&self) -> Builder {
        let config = Builder::default().interceptor(self.clone());
        if matches!(self.0.resend, Resend::Always) { config } else { config.retry_classifier(self.clone()) }
    }
}

impl Intercept for Doubt {
    fn name(&self) -> &'static str {
        "DynamoEntityDoubt"
    }

    fn read_before_transmit(
        &self,
        _: &BeforeTransmitInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        self.0.in_flight.store(true, Relaxed);
        Ok(())
    }

    fn read_after_attempt(
        &self,
        context: &FinalizerInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let status = context.response().map(|response| response.status().as_u16());
        let is_settled = match context.output_or_error() {
            Some(Ok(_)) => true,
            _ if status.is_some_and(|status| (400..500).contains(&status) && status != 408) => true,
            Some(Err(error)) => error.as_connector_error().is_some_and(|error| was_refused(error)),
            None => false,
        };
        if self.0.in_flight.swap(false, Relaxed) && !is_settled {
            self.raise();
        }
        Ok(())
    }
}

/// No connection was made, so nothing was sent.
fn was_refused(error: &(dyn Error + 'static)) -> bool {
    let mut causes = std::iter::successors(Some(error), |cause| (*cause).source());
    causes.any(|cause| {
        cause
            .downcast_ref::<io::Error>()
            .is_some_and(|cause| cause.kind() == io::ErrorKind::ConnectionRefused)
    })
}

impl ClassifyRetry for Doubt {
    fn classify_retry(&self, _: &InterceptorContext) -> RetryAction {
        if self.allows_resend() { RetryAction::NoActionIndicated } else { RetryAction::RetryForbidden }
    }

    fn name(&self) -> &'static str {
        "DynamoEntityDoubt"
    }
}
