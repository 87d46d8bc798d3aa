//! What can be wrong with a program.

use super::{MAX_EXPRESSION_BYTES, MAX_STATEMENTS};
use crate::Operation;

/// Why a [`Program`](crate::Program) has no meaning.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{fault}", statement.map_or(String::new(), |index| format!("op {index}: ")))]
pub struct ProgramError {
    /// The statement at fault, from 0, unless the fault is in the program as a whole.
    pub statement: Option<usize>,
    /// That statement's source line.
    pub line: Option<u64>,
    /// What is wrong.
    pub fault: ProgramFault,
}

/// The kinds of fault in a program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum ProgramFault {
    #[error("`{operation}` takes {expected} {what}{}, not {found}", if *expected == 1 { "" } else { "s" })]
    Count { operation: Operation, what: &'static str, expected: usize, found: usize },
    #[error("the image `{0}` is read before it is defined: it is no input, and nothing has written it")]
    Undefined(String),
    #[error("the output `{0}` is no input, and nothing writes it")]
    UndefinedOutput(String),
    #[error("the {list} list names `{name}` twice")]
    Repeated { list: &'static str, name: String },
    #[error("a name or a parameter is empty")]
    Empty,
    #[error("the result `{0}` is no scalar: expected a name, or a part of one such as `m[0]`, `s.x` or `*p`")]
    NotAScalar(String),
    #[error("the result `{result}` is indexed by `{index}`, which the program writes; use a fixed index")]
    MovingResult { result: String, index: String },
    #[error("the result `{0}` overwrites a kernel")]
    KernelWritten(String),
    #[error("the kernel `{name}` has {found} entries, but `{operation}` needs 9")]
    KernelSize { name: String, operation: Operation, found: usize },
    #[error("a parameter or a result is longer than the limit of {MAX_EXPRESSION_BYTES} bytes")]
    LongExpression,
    #[error("too large: {0} operations; the limit is {MAX_STATEMENTS}")]
    TooLarge(usize),
}
