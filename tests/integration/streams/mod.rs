//! Stream records as typed changes.
