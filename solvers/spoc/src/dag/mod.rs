//! A checked program, with each variable resolved to what produced it.

mod build;
mod error;

pub use error::{ProgramError, ProgramFault};

use crate::{Operation, Program, Statement, Unit};

/// The most statements in a program.
pub const MAX_STATEMENTS: usize = 1_000_000;

/// The longest parameter or result.
pub const MAX_EXPRESSION_BYTES: usize = 4096;

/// The data flow of a program. Vertex `i` is statement `i`, so edges go from lower to higher.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dag {
    program: Program,
    vertices: Vec<Vertex>,
    outputs: Vec<Image>,
    writes: Vec<ScalarWrite>,
}

/// An image, named by its producer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Image {
    /// An external input, by its place in [`Program::inputs`].
    Input(usize),
    /// The output of a vertex.
    Vertex(usize),
}

/// One statement's place in the data flow. [`Dag::statement`] is its source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vertex {
    /// The operation's type.
    pub unit: Unit,
    /// The operation's id.
    pub operation: Operation,
    /// The images read, in the order of the operands.
    pub inputs: Vec<Image>,
    /// The image written.
    pub output: Option<Image>,
    /// The vertices that read that image, in rising order.
    pub successors: Vec<usize>,
    /// The latest write of each scalar that the parameters name, as rising places in [`Dag::writes`].
    pub reads: Vec<usize>,
    /// Where its own results lie in [`Dag::writes`].
    pub writes: std::ops::Range<usize>,
}

/// One result of one statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScalarWrite {
    /// The variable: `m` for `m[0]`.
    pub name: String,
    /// The vertex that writes it.
    pub vertex: usize,
    /// The place among that statement's results.
    pub position: usize,
    /// Whether the variable has other parts, which stay. Once `p[1]` is written, `*p` is a part too.
    pub is_part: bool,
    /// For a part, the previous write of the variable.
    pub earlier: Option<usize>,
}

impl Dag {
    /// The program that it was built from.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The vertices, in program order.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// The source statement of a vertex.
    pub fn statement(&self, vertex: usize) -> &Statement {
        &self.program.statements[vertex]
    }

    /// The external inputs, in the order of [`Program::inputs`].
    pub fn inputs(&self) -> impl Iterator<Item = Image> + use<> {
        (0..self.program.inputs.len()).map(Image::Input)
    }

    /// The images wanted outside, in the order of [`Program::outputs`].
    pub fn outputs(&self) -> &[Image] {
        &self.outputs
    }

    /// Every write of a scalar, in program order.
    pub fn writes(&self) -> &[ScalarWrite] {
        &self.writes
    }

    /// The text of a write's target, such as `m[0]`.
    pub fn target(&self, write: usize) -> &str {
        let write = &self.writes[write];
        &self.statement(write.vertex).results[write.position]
    }

    /// The writes that make up a variable after `write`, latest first.
    pub fn parts(&self, write: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(write), |&write| self.writes[write].earlier)
    }

    /// The writes that `wanted` rest on through host arithmetic, themselves included, in program
    /// order. Those marked in `settled` are left out, and those returned become marked.
    pub fn settle(&self, wanted: impl IntoIterator<Item = usize>, settled: &mut [bool]) -> Vec<usize> {
        let mut waiting: Vec<usize> = wanted.into_iter().collect();
        let mut found = Vec::new();
        while let Some(write) = waiting.pop() {
            if !std::mem::replace(&mut settled[write], true) {
                found.push(write);
                waiting.extend(self.writes[write].earlier);
                waiting.extend(&self.vertices[self.writes[write].vertex].reads);
            }
        }
        found.sort_unstable();
        found
    }
}
