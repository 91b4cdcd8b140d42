//! Every test that needs an engine, through the public API, a module for each feature.

mod admin;
mod applications;
mod audit;
mod derive;
mod foreign;
mod items;
mod keys;
mod overview;
mod reads;
mod replies;
mod streams;
mod support;
mod writes;
