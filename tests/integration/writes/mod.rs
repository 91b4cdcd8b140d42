//! Every kind of write.
