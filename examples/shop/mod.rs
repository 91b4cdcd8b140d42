//! A shop: customers with a unique name and e-mail address, their orders, and each order's items.

mod model;
mod operations;
mod sample;

pub use model::*;
pub use operations::*;
pub use sample::fill;
