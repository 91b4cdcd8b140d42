//! A code host: accounts, repositories, forks, issues, pull requests, comments, stars and memberships.
//!
//! The operations keep the data consistent. Who may call them is for the application to decide.

mod model;
mod operations;

pub use model::*;
pub use operations::*;
