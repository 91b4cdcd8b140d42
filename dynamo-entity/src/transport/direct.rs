//! The hook that reads a successful reply from its bytes, in place of the SDK's deserializer.
//!
//! Signing, retries, time-outs, endpoints and error replies all stay the SDK's.

use std::{
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use aws_smithy_runtime_api::{
    box_error::BoxError,
    client::{
        interceptors::{
            Intercept,
            context::{BeforeTransmitInterceptorContextMut, Error, Output},
        },
        orchestrator::{HttpResponse, OrchestratorError},
        runtime_components::RuntimeComponents,
        runtime_plugin::RuntimePlugin,
        ser_de::{DeserializeResponse, SharedResponseDeserializer},
    },
};
use aws_smithy_types::{
    body::SdkBody,
    byte_stream::ByteStream,
    config_bag::{ConfigBag, FrozenLayer},
};

use crate::{
    ErrorKind,
    item::{Outline, Reply},
};

#[derive(Clone)]
pub(super) struct Direct(Arc<Shared>);

struct Shared {
    /// Gives the layer that holds the operation's own deserializer.
    operation: fn() -> Option<FrozenLayer>,
    /// What the SDK is given, as it insists on an output of its own type.
    empty_output: fn() -> Output,
    received: Mutex<Option<(Outline, SdkBody)>>,
}

impl Direct {
    /// `Operation` is the SDK's type for the call, such as `Query`.
    pub fn new<Operation: RuntimePlugin + Default>(empty_output: fn() -> Output) -> Self {
        let operation = || Operation::default().config();
        Self(Arc::new(Shared { operation, empty_output, received: Mutex::default() }))
    }

    /// `None` if the reply went through the SDK's deserializer after all.
    ///
    /// The SDK has let go of the body by now, so that its bytes are taken over and not copied.
    pub async fn take(&self) -> crate::Result<Option<Reply>> {
        let received = self.0.received.lock().unwrap_or_else(PoisonError::into_inner).take();
        let Some((outline, body)) = received else { return Ok(None) };
        let body = ByteStream::new(body).collect().await.map_err(unreadable)?;
        outline.fill(body.into_bytes().into()).map(Some).map_err(unreadable)
    }
}

fn unreadable(cause: impl fmt::Display) -> crate::Error {
    crate::Error::new(ErrorKind::Decode, cause)
}

impl fmt::Debug for Direct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Intercept for Direct {
    fn name(&self) -> &'static str {
        "DynamoEntityDirectReply"
    }

    fn modify_before_retry_loop(
        &self,
        _: &mut BeforeTransmitInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        config: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        config.interceptor_state().store_put(SharedResponseDeserializer::new(self.clone()));
        Ok(())
    }
}

impl DeserializeResponse for Direct {
    fn deserialize_nonstreaming_with_config(
        &self,
        response: &HttpResponse,
        config: &ConfigBag,
    ) -> Result<Output, OrchestratorError<Error>> {
        let is_json =
            response.headers().get("content-type").is_some_and(|content_type| content_type.contains("json"));
        if response.status().is_success()
            && is_json
            && let (Some(bytes), Some(body)) = (response.body().bytes(), response.body().try_clone())
        {
            // As a response error, a malformed reply is retried like one that broke off.
            let outline =
                Outline::of(bytes).map_err(|malformed| OrchestratorError::response(malformed.into()))?;
            *self.0.received.lock().unwrap_or_else(PoisonError::into_inner) = Some((outline, body));
            return Ok((self.0.empty_output)());
        }
        match (self.0.operation)().as_ref().and_then(|layer| layer.load::<SharedResponseDeserializer>()) {
            Some(deserializer) => deserializer.deserialize_nonstreaming_with_config(response, config),
            None => Err(OrchestratorError::other("the SDK's operation has no deserializer")),
        }
    }
}
