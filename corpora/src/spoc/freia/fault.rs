//! What can be wrong with a FREIA program in C.

use super::walk::{MAX_CALL_DEPTH, MAX_OPERATIONS, MAX_STEPS};
use crate::InputError;
use crate::spoc::SpocFault;

/// The kinds of fault.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum FreiaFault {
    #[error("unknown operation `{0}`")]
    UnknownOperation(String),
    #[error("`{name}` takes {expected} arguments, not {found}")]
    Count { name: String, expected: usize, found: usize },
    #[error("argument {position} of `{name}` is not {expected}")]
    Argument { name: String, position: usize, expected: &'static str },
    #[error("the connexity must be 4, 6 or 8, not {0}")]
    Connexity(i64),
    #[error("the image `{0}` is read before it is defined: nothing has written it since it was created")]
    Undefined(String),
    #[error(
        "the image pointer `{0}` may alias another: which image it points to depends on a condition, \
         an index or a function that cannot be followed"
    )]
    MayAlias(String),
    #[error(
        "`{0}` works on images, but its body is in none of the files; add its folder to the paths, or with -I"
    )]
    MissingBody(String),
    #[error("`{0}` is used as a value; calls through pointers are not followed")]
    Indirect(String),
    #[error("cannot follow {0}")]
    Unsupported(&'static str),
    #[error("calls nest deeper than the limit of {MAX_CALL_DEPTH}; recursion must end on constants")]
    TooDeep,
    #[error(
        "too large: with its loops and calls, the function passes the limit of {MAX_OPERATIONS} operations or {MAX_STEPS} steps"
    )]
    TooLarge,
}

impl FreiaFault {
    pub(super) fn at(self, line: u32) -> InputError {
        InputError::at(line.into(), SpocFault::from(self))
    }
}
