//! What can be wrong with an image program or a mapping record.

use highwater_spoc::{DepthError, ProgramError};

use super::FreiaFault;
use crate::InputError;

/// The kinds of fault.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum SpocFault {
    #[error("op {index}: unknown operation `{name}`{}", advice(*hint))]
    UnknownOperation { index: usize, name: String, hint: Option<&'static str> },
    #[error(transparent)]
    Program(#[from] ProgramError),
    #[error(transparent)]
    Depth(#[from] DepthError),
    #[error(transparent)]
    Freia(#[from] FreiaFault),
    #[error("the mapping names `{0}`, which is no input of the program")]
    UnknownInput(String),
    #[error("step {0} is neither a call, with `load`, `stages` and `store`, nor `host` alone")]
    NotAStep(usize),
    #[error("the mapping claims {claimed} calls, but makes {made}")]
    CallCount { claimed: usize, made: usize },
    #[error("cannot write `{text}` as C: {reason}")]
    NotC { text: String, reason: &'static str },
}

fn advice(hint: Option<&str>) -> String {
    hint.map_or(String::new(), |known| format!("; write `{known}`"))
}

impl From<ProgramError> for InputError {
    fn from(error: ProgramError) -> Self {
        Self { line: error.line, cause: SpocFault::from(error).into() }
    }
}
