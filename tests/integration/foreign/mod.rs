//! Tables that other programs wrote.
