//! Watches a write's attempts for one that may have been applied without our hearing of it.

use std::{
    error::Error,
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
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

#[derive(Debug, Clone, Default)]
pub(super) struct Doubt(Arc<State>);

#[derive(Debug, Default)]
struct State {
    in_flight: AtomicBool,
    unsettled: AtomicBool,
}

impl Doubt {
    pub fn exists(&self) -> bool {
        self.0.in_flight.load(Relaxed) || self.0.unsettled.load(Relaxed)
    }

    /// Unless the write is `repeatable`, the SDK then resends it only after a definite rejection.
    pub fn watching(&self, repeatable: bool) -> Builder {
        let config = Builder::default().interceptor(self.clone());
        if repeatable { config } else { config.retry_classifier(self.clone()) }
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
            self.0.unsettled.store(true, Relaxed);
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
        if self.exists() { RetryAction::RetryForbidden } else { RetryAction::NoActionIndicated }
    }

    fn name(&self) -> &'static str {
        "DynamoEntityDoubt"
    }
}
