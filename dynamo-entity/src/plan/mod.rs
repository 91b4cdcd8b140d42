//! Operations and a layout become requests, with no I/O.

mod describe;
pub(crate) mod read;
mod request;
pub(crate) mod write;

pub(crate) use request::{GetRequest, ReadRequest, WriteAction, WriteRequest};
