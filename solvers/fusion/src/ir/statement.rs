//! Statements.

use super::{Doubt, Expr, Name, Routine, Span, VariableId};

/// A statement of a routine.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub struct StatementId(pub(crate) u32);

impl StatementId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A place to jump to.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub struct Label(pub(crate) u32);

impl Label {
    /// The end of the routine.
    pub const RETURN: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A statement and its text.
#[derive(Clone, Debug)]
pub struct Statement {
    /// What it does.
    pub kind: StatementKind,
    /// The labels on it.
    pub labels: Vec<Label>,
    /// The line that it starts on.
    pub line: u32,
    /// Its text, with its labels.
    pub span: Span,
    /// False if the span is not exactly the statement, as when a macro holds it.
    pub is_movable: bool,
}

/// What a statement does.
#[derive(Clone, Debug)]
pub enum StatementKind {
    /// Nothing.
    Empty,
    /// Evaluates an expression.
    Evaluate(Expr),
    /// Brings names into scope, and evaluates their initialisers.
    Declare(Vec<Name>, Vec<Expr>),
    /// Runs statements in order.
    Block(Vec<StatementId>),
    /// Runs the statements of the first condition that holds.
    If(Vec<(Expr, Vec<StatementId>)>),
    /// A loop.
    Loop(Box<Loop>),
    /// Goes to one of the labels.
    Jump(Vec<Label>),
    /// An instruction to the compiler.
    Directive(Directive),
}

/// A directive or pragma.
#[derive(Clone, Debug)]
pub struct Directive {
    /// Its first words.
    pub text: Name,
    /// Whether it governs the statement after it.
    pub governs_next: bool,
    /// Whether it means the same wherever the statement that it governs runs.
    pub is_self_contained: bool,
}

/// A loop. One that is not counted runs until a jump leaves it.
#[derive(Clone, Debug)]
pub struct Loop {
    /// Its index and bounds.
    pub counting: Option<Counting>,
    /// What a loop that is not counted does first, before each iteration, and after each.
    pub control: [Vec<StatementId>; 3],
    /// Its statements.
    pub body: Vec<StatementId>,
    /// Where `continue` and CYCLE go.
    pub next: Label,
    /// Where `break` and EXIT go.
    pub exit: Label,
    /// The text of the body; `None` for a loop that is implied, or hidden in a macro or another file.
    pub body_span: Option<Span>,
    /// Why its text cannot be edited.
    pub obstacle: Option<Doubt>,
    /// Whether a statement can be put directly after it.
    pub can_be_followed: bool,
}

/// The header of a counted loop.
#[derive(Clone, Debug)]
pub struct Counting {
    /// The index.
    pub index: VariableId,
    /// Its first value.
    pub start: Expr,
    /// The value that it must not pass.
    pub limit: Expr,
    /// What is added to it.
    pub step: Expr,
    /// How it is compared with the limit.
    pub direction: Direction,
    /// Whether the index exists only inside the loop.
    pub declares_index: bool,
    /// Whether the iterations may run in any order.
    pub is_concurrent: bool,
    /// Whether its clauses stand in the text, and not in a macro.
    pub is_written: bool,
    /// The header as text, without the index's name.
    pub spelling: Name,
}

/// How an index is compared with its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// As in Fortran: the trips are counted once, and the step's sign decides.
    OfStep,
    /// As in C: limit and step are evaluated on each trip.
    Compared {
        /// Whether the index must be below the limit, not above it.
        is_up: bool,
        /// Whether it may equal the limit.
        is_inclusive: bool,
        /// Whether the two are compared as unsigned.
        is_unsigned: bool,
    },
}

impl Loop {
    /// An endless loop with no statements, which stands nowhere in the text.
    pub fn new(routine: &mut Routine) -> Self {
        let (next, exit) = (routine.add_label(), routine.add_label());
        let (control, body) = Default::default();
        Self {
            counting: None,
            control,
            body,
            next,
            exit,
            body_span: None,
            obstacle: None,
            can_be_followed: true,
        }
    }
}

impl Counting {
    /// The header of a DO loop, from its start, limit and step.
    pub fn fortran(index: VariableId, [start, limit, step]: [Expr; 3], spelling: Name) -> Self {
        Self {
            index,
            start,
            limit,
            step,
            direction: Direction::OfStep,
            declares_index: false,
            is_concurrent: false,
            is_written: true,
            spelling,
        }
    }
}

impl Statement {
    /// A statement with no label.
    pub fn new(kind: StatementKind, line: u32, span: Span) -> Self {
        Self { kind, labels: Vec::new(), line, span, is_movable: true }
    }

    /// The loop that it is, if that stands in the text.
    pub fn written_loop(&self) -> Option<&Loop> {
        match &self.kind {
            StatementKind::Loop(found) if found.body_span.is_some() => Some(found),
            _ => None,
        }
    }

    pub(crate) fn sequences(&self) -> impl Iterator<Item = &[StatementId]> {
        let sequences: Vec<&Vec<StatementId>> = match &self.kind {
            StatementKind::Block(body) => vec![body],
            StatementKind::If(arms) => arms.iter().map(|arm| &arm.1).collect(),
            StatementKind::Loop(inner) => inner.control.iter().chain([&inner.body]).collect(),
            _ => Vec::new(),
        };
        sequences.into_iter().map(Vec::as_slice)
    }

    /// Visits its own expressions, not those of the statements in it.
    pub(crate) fn for_each_expression<'a>(&'a self, mut see: impl FnMut(&'a Expr)) {
        match &self.kind {
            StatementKind::Evaluate(expr) => see(expr),
            StatementKind::Declare(_, initialisers) => initialisers.iter().for_each(see),
            StatementKind::If(arms) => arms.iter().for_each(|arm| see(&arm.0)),
            StatementKind::Loop(inner) => {
                inner
                    .counting
                    .iter()
                    .flat_map(|header| [&header.start, &header.limit, &header.step])
                    .for_each(see);
            }
            _ => {}
        }
    }
}
