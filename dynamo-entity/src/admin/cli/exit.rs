//! How a command ends.

use std::process::{ExitCode, Termination};

use crate::Error;

/// How a command ended. Return it from `main`, which prints any error and sets the exit status.
#[derive(Debug, Clone)]
#[must_use]
pub enum Exit {
    /// It ran and found nothing wrong. The status is 0.
    Clean,
    /// It ran, and its report names a fault. The status is 1.
    Faults,
    /// Its arguments were refused, or it could not finish. The status is 2.
    Failed(Error),
}

impl Exit {
    /// The process's exit status.
    pub fn code(&self) -> u8 {
        match self {
            Self::Clean => 0,
            Self::Faults => 1,
            Self::Failed(_) => 2,
        }
    }

    pub(super) fn clean_if(clean: bool) -> Self {
        if clean { Self::Clean } else { Self::Faults }
    }
}

impl Termination for Exit {
    fn report(self) -> ExitCode {
        if let Self::Failed(error) = &self {
            eprintln!("error: {error}");
        }
        self.code().into()
    }
}
