//! What the derives emit.
