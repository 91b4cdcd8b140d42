//! Query, Scan and the three kinds of get.

use std::collections::HashMap;

use aws_sdk_dynamodb::{
    operation::{
        batch_get_item::{BatchGetItem, BatchGetItemOutput},
        get_item::{GetItem, GetItemOutput},
        query::{Query, QueryOutput},
        scan::{Scan, ScanOutput},
    },
    types::{Get, KeysAndAttributes, TransactGetItem},
};
use aws_smithy_runtime_api::client::interceptors::context::Output;
use tracing::Instrument;

use super::{
    Backoff, Transport,
    call::units,
    direct::Direct,
    writes::{built, cancellation},
};
use crate::{
    Error, ErrorKind, Item, Result,
    item::{Reply, Tape},
    plan::{GetRequest, ReadRequest},
};

/// Sends a fluent builder with the direct hook where that is allowed, and gives its [`Reply`].
macro_rules! reply {
    ($transport:expr, $call:expr, $builder:expr, $operation:ident, $output:ident, $convert:expr) => {{
        let direct = Direct::new::<$operation>(|| Output::erase($output::builder().build()));
        let request = $builder.customize();
        let request = if $transport.direct { request.interceptor(direct.clone()) } else { request };
        let output = Box::pin(request.send())
            .instrument($call.span.clone())
            .await
            .map_err(|error| $call.failed(error.into(), false))?;
        let reply: Reply = direct.take().await?.unwrap_or_else(|| ($convert)(output));
        $call.read(reply.units, reply.scanned, reply.items.len());
        Ok::<_, Error>(reply)
    }};
}

/// What Query and Scan have in common, for which the SDK has no trait.
macro_rules! page {
    ($transport:expr, $call:expr, $request:expr, $needs_units:expr, $builder:expr, $operation:ident, $output:ident) => {{
        let (names, values) = $request.placeholders.into_maps();
        let builder = $builder
            .table_name(&$transport.table)
            .set_index_name($request.index.map(str::to_owned))
            .set_filter_expression($request.filter)
            .set_projection_expression($request.projection)
            .set_expression_attribute_names(names)
            .set_expression_attribute_values(values)
            .set_consistent_read($request.consistent.then_some(true))
            .set_limit($request.limit.map(|limit| i32::try_from(limit).unwrap_or(i32::MAX)))
            .set_exclusive_start_key($request.start)
            .set_return_consumed_capacity($call.capacity($needs_units));
        reply!($transport, $call, builder, $operation, $output, |output: $output| {
            let reply = Reply::of_items(output.items());
            let scanned = reply.scanned.max(output.scanned_count.try_into().unwrap_or_default());
            Reply {
                scanned,
                units: units(&output.consumed_capacity),
                last_key: output.last_evaluated_key,
                ..reply
            }
        })
    }};
}

impl Transport {
    /// DynamoDB's limit on the keys of one BatchGetItem.
    pub const MAX_BATCH_KEYS: usize = 100;

    pub async fn query(&self, request: ReadRequest, needs_units: bool) -> Result<Reply> {
        let call = self.call("Query", request.index);
        let builder = self.client.query().set_key_condition_expression(request.key_condition);
        page!(
            self,
            call,
            request,
            needs_units,
            builder.set_scan_index_forward(request.descending.then_some(false)),
            Query,
            QueryOutput
        )
    }

    pub async fn scan(&self, request: ReadRequest, needs_units: bool) -> Result<Reply> {
        let call = self.call("Scan", request.index);
        let (segment, total) = request.segment.map(|(segment, total)| (segment as i32, total as i32)).unzip();
        page!(
            self,
            call,
            request,
            needs_units,
            self.client.scan().set_segment(segment).set_total_segments(total),
            Scan,
            ScanOutput
        )
    }

    pub async fn get(&self, request: GetRequest) -> Result<Option<Item>> {
        Ok(self.get_tape(request).await?.map(|tape| tape.root().to_item()))
    }

    /// The item is the tape's root.
    pub async fn get_tape(&self, request: GetRequest) -> Result<Option<Tape>> {
        let call = self.call("GetItem", None);
        let request = (self.client.get_item().table_name(&self.table))
            .set_key(Some(request.key))
            .set_projection_expression(request.projection)
            .set_expression_attribute_names(request.placeholders.into_maps().0)
            .set_consistent_read(request.consistent.then_some(true))
            .set_return_consumed_capacity(call.capacity(false));
        let reply = reply!(self, call, request, GetItem, GetItemOutput, |output: GetItemOutput| {
            Reply { units: units(&output.consumed_capacity), ..Reply::of_items(&output.item) }
        });
        Ok(reply?.into_item())
    }

    /// Reads up to [`MAX_BATCH_KEYS`](Self::MAX_BATCH_KEYS) distinct keys, asking again until none is left unread.
    pub async fn batch_get(
        &self,
        mut keys: Vec<Item>,
        consistent: bool,
        needs_units: bool,
    ) -> Result<Vec<Reply>> {
        let (mut replies, mut backoff) = (Vec::new(), Backoff::THROTTLED);
        while !keys.is_empty() {
            let asked = keys.len();
            let mut reply = self.batch_get_once(keys, consistent, needs_units).await?;
            keys = std::mem::take(&mut reply.unprocessed);
            replies.push(reply);
            if keys.len() < asked {
                backoff.reset();
            }
            if !keys.is_empty() && !backoff.wait().await {
                let message = format_args!(
                    "BatchGetItem on table `{}`: {} keys were still unread after every retry",
                    self.table,
                    keys.len()
                );
                return Err(Error::new(ErrorKind::Throttled, message));
            }
        }
        Ok(replies)
    }

    async fn batch_get_once(&self, keys: Vec<Item>, consistent: bool, needs_units: bool) -> Result<Reply> {
        let call = self.call("BatchGetItem", None);
        let keys = built(
            KeysAndAttributes::builder()
                .set_keys(Some(keys))
                .set_consistent_read(consistent.then_some(true))
                .build(),
        )?;
        let builder = self
            .client
            .batch_get_item()
            .request_items(&self.table, keys)
            .set_return_consumed_capacity(call.capacity(needs_units));
        reply!(self, call, builder, BatchGetItem, BatchGetItemOutput, |output: BatchGetItemOutput| {
            let reply = Reply::of_items(output.responses.iter().flat_map(HashMap::values).flatten());
            let units = units(output.consumed_capacity());
            Reply {
                units,
                unprocessed: output
                    .unprocessed_keys
                    .into_iter()
                    .flatten()
                    .flat_map(|(_, left)| left.keys)
                    .collect(),
                ..reply
            }
        })
    }

    pub async fn transact_get(&self, keys: Vec<Item>) -> Result<Vec<Option<Item>>> {
        let get = |key| {
            Ok(TransactGetItem::builder()
                .get(built(Get::builder().table_name(&self.table).set_key(Some(key)).build())?)
                .build())
        };
        let gets = keys.into_iter().map(get).collect::<Result<Vec<_>>>()?;
        let (mut contended, mut throttled) = (Backoff::CONTENDED, Backoff::THROTTLED);
        loop {
            let call = self.call("TransactGetItems", None);
            let request = self
                .client
                .transact_get_items()
                .set_transact_items(Some(gets.clone()))
                .set_return_consumed_capacity(call.capacity(false));
            let error = match Box::pin(request.send()).instrument(call.span.clone()).await {
                Ok(output) if output.responses().len() == gets.len() => {
                    let found = output.responses().iter().filter(|response| response.item.is_some()).count();
                    call.read(units(output.consumed_capacity()), found, found);
                    return Ok(output
                        .responses
                        .into_iter()
                        .flatten()
                        .map(|response| response.item.filter(|item| !item.is_empty()))
                        .collect());
                }
                Ok(_) => {
                    return Err(Error::new(
                        ErrorKind::Decode,
                        "the reply to TransactGetItems does not answer every key",
                    ));
                }
                Err(error) => error,
            };
            match cancellation(&error).passing_cause() {
                Some(ErrorKind::Contention) if contended.wait().await => {}
                Some(ErrorKind::Throttled) if throttled.wait().await => {}
                cause => return Err(call.failed(super::writes::failure(error, cause), false)),
            }
        }
    }
}
