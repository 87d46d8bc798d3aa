//! Image programs as they are written. [`Dag::new`](crate::Dag::new) checks one.

use std::collections::BTreeMap;
use std::fmt;

use crate::{Operation, Unit};

/// A straight run of statements over image variables, which may be reused.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// The variables that hold an image at the start.
    pub inputs: Vec<String>,
    /// The variables whose last image is wanted afterwards.
    pub outputs: Vec<String>,
    /// The kernels whose entries are known, row by row.
    pub kernels: BTreeMap<String, Vec<i32>>,
    /// The statements, in program order.
    pub statements: Vec<Statement>,
}

/// One operation, applied to variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// What it does.
    pub operation: Operation,
    /// The image variable that it writes.
    pub output: Option<String>,
    /// The image variables that it reads, in order.
    pub inputs: Vec<String>,
    /// C expressions without side effects. Each depends on every scalar that it names.
    pub params: Vec<String>,
    /// The scalars that it writes: each a name, or a part of one such as `m[0]`, `s.x` or `*p`.
    pub results: Vec<String>,
    /// The line of the source file, from 1.
    pub line: Option<u64>,
}

impl Statement {
    /// A statement from its arguments in the order of [`Signature`](crate::Signature): output,
    /// images, parameters, results. Too few or too many are reported when the program is checked.
    pub fn new(operation: Operation, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let signature = operation.signature();
        let mut arguments = arguments.into_iter().map(Into::into);
        let mut take = |count| arguments.by_ref().take(count).collect::<Vec<String>>();
        let (output, inputs) = (take(signature.outputs).pop(), take(signature.inputs));
        let (params, results) = (take(signature.params), take(usize::MAX));
        Self { operation, output, inputs, params, results, line: None }
    }

    /// What runs it. A convolution fits a POC only if its width and height are both written `3`.
    pub fn unit(&self) -> Unit {
        let has_other_size = || self.params.iter().skip(1).any(|size| size != "3");
        if self.operation == Operation::Convolution && has_other_size() {
            return Unit::Host;
        }
        self.operation.unit()
    }
}

impl fmt::Display for Statement {
    /// As in `o = erode_8c(i, k)`.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let written: Vec<&str> = self.output.iter().chain(&self.results).map(String::as_str).collect();
        let read: Vec<&str> = self.inputs.iter().chain(&self.params).map(String::as_str).collect();
        write!(out, "{} = {}({})", written.join(", "), self.operation, read.join(", "))
    }
}
