//! The models of the examples, which the tests check too.
