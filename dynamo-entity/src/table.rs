//! The handle that operations are sent to.

use std::{any::Any, fmt, marker::PhantomData, sync::Arc, time::SystemTime};

use aws_sdk_dynamodb::Client;
use time::UtcDateTime;

use crate::{Meter, Result, Schema, schema::Layout, transport::Transport};

/// A DynamoDB table that holds the entities of the schema `S`. Cloning it is cheap.
pub struct Table<S> {
    pub(crate) core: Arc<Core>,
    schema: PhantomData<fn() -> S>,
}

/// A table without its schema's type, so that the work on it is compiled once.
#[derive(Clone)]
pub(crate) struct Core {
    pub transport: Transport,
    pub layout: &'static Layout,
    clock: Arc<dyn Fn() -> SystemTime + Send + Sync>,
    /// What must live as long as the table, such as an embedded engine.
    #[cfg_attr(not(feature = "local"), expect(dead_code))]
    pub keeps: Option<Arc<dyn Any + Send + Sync>>,
}

impl Core {
    pub fn now(&self) -> UtcDateTime {
        (self.clock)().into()
    }

    pub fn epoch_seconds(&self) -> i64 {
        self.now().unix_timestamp()
    }
}

impl<S: Schema> Table<S> {
    /// The table `name`, reached through your own client. It does no I/O.
    pub fn new(client: Client, name: impl Into<String>) -> Self {
        let transport = Transport::new(client, name.into());
        Self {
            core: Arc::new(Core {
                transport,
                layout: S::layout(),
                clock: Arc::new(SystemTime::now),
                keeps: None,
            }),
            schema: PhantomData,
        }
    }

    /// The table `name`, with the region and credentials that AWS's tools would find.
    ///
    /// An attempt may take 10 seconds and a whole operation 30, where the SDK alone would wait for minutes.
    #[cfg(feature = "aws-config")]
    pub async fn from_env(name: impl Into<String>) -> Self {
        let name = name.into();
        Self::new(Client::new(&Box::pin(config_loader().load()).await), name)
    }

    /// Creates the table, billed on demand, with every index and the expiry that the schema needs,
    /// and returns when it is usable.
    ///
    /// # Errors
    ///
    /// A table that exists is accepted if it can serve the schema, and is otherwise
    /// [`AlreadyExists`](crate::ErrorKind::AlreadyExists).
    pub async fn create(&self) -> Result<()> {
        Box::pin(self.core.transport.create_table(self.core.layout)).await
    }

    /// The SDK's client, for anything that this crate does not do.
    pub fn client(&self) -> &Client {
        &self.core.transport.client
    }

    /// The table's name.
    pub fn name(&self) -> &str {
        &self.core.transport.table
    }

    /// A handle on the same table whose operations are counted, and its meter.
    pub fn metered(&self) -> (Self, Meter) {
        let meter = Meter::default();
        (self.clone().with(|core| core.transport.meters.push(meter.clone())), meter)
    }

    /// Takes the time for expiry and timestamps from `clock`, so that a test can set it.
    pub fn with_clock(self, clock: impl Fn() -> SystemTime + Send + Sync + 'static) -> Self {
        self.with(|core| core.clock = Arc::new(clock))
    }

    /// Reads replies through the SDK's typed output, which is slower than from their bytes. A client
    /// with interceptors is read so anyway.
    pub fn with_typed_replies(self) -> Self {
        self.with(|core| core.transport.direct = false)
    }

    pub(crate) fn with(mut self, change: impl FnOnce(&mut Core)) -> Self {
        change(Arc::make_mut(&mut self.core));
        self
    }
}

#[cfg(feature = "aws-config")]
pub(crate) fn config_loader() -> aws_config::ConfigLoader {
    use std::time::Duration;

    let timeouts = aws_config::timeout::TimeoutConfig::builder()
        .operation_attempt_timeout(Duration::from_secs(10))
        .operation_timeout(Duration::from_secs(30));
    aws_config::defaults(aws_config::BehaviorVersion::latest()).timeout_config(timeouts.build())
}

impl<S> Clone for Table<S> {
    fn clone(&self) -> Self {
        Self { core: self.core.clone(), schema: PhantomData }
    }
}

impl<S> fmt::Debug for Table<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Table<{}>({})", self.core.layout.schema.name, self.core.transport.table)
    }
}
