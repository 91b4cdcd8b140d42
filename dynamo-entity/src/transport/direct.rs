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
use aws_smithy_types::config_bag::{ConfigBag, FrozenLayer};

use crate::item::Reply;

#[derive(Clone)]
pub(super) struct Direct(Arc<Shared>);

struct Shared {
    /// Holds the operation's own deserializer.
    operation: Option<FrozenLayer>,
    /// What the SDK is given, as it insists on an output of its own type.
    empty_output: fn() -> Output,
    reply: Mutex<Option<Reply>>,
}

impl Direct {
    pub fn new(operation: &dyn RuntimePlugin, empty_output: fn() -> Output) -> Self {
        Self(Arc::new(Shared { operation: operation.config(), empty_output, reply: Mutex::default() }))
    }

    /// `None` if the reply went through the SDK's deserializer after all.
    pub fn take(&self) -> Option<Reply> {
        self.0.reply.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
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
        if let (true, true, Some(body)) = (response.status().is_success(), is_json, response.body().bytes()) {
            // As a response error, a malformed reply is retried like one that broke off.
            let reply =
                Reply::parse(body).map_err(|malformed| OrchestratorError::response(malformed.into()))?;
            *self.0.reply.lock().unwrap_or_else(PoisonError::into_inner) = Some(reply);
            return Ok((self.0.empty_output)());
        }
        match self.0.operation.as_ref().and_then(|layer| layer.load::<SharedResponseDeserializer>()) {
            Some(deserializer) => deserializer.deserialize_nonstreaming_with_config(response, config),
            None => Err(OrchestratorError::other("the SDK's operation has no deserializer")),
        }
    }
}
