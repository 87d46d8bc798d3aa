//! The language-neutral form of a routine, which front ends build.
//!
//! It keeps what decides a dependence: which memory each statement reads and writes, integer
//! arithmetic, and control flow. Whatever a front end does not understand becomes a [`Doubt`].

mod expression;
mod idioms;
mod statement;
mod variable;

pub use expression::{Assignment, Base, Expr, Operator, Outside, Place, Range, Step, Touch};
pub use statement::{Counting, Direction, Directive, Label, Loop, Statement, StatementId, StatementKind};
pub use variable::{Dimension, Shared, Storage, Type, Variable, VariableId};

use crate::Reason;

/// A name or a short piece of text.
pub type Name = smol_str::SmolStr;

/// Bytes of the routine's file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// The first.
    pub start: u32,
    /// The one after the last.
    pub end: u32,
}

impl Span {
    /// From its start to the other's end.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    /// Whether the other lies inside it.
    pub fn holds(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Whether they share a byte.
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// For indexing the file.
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Whose rules of aliasing hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are names")]
pub enum Language {
    Fortran,
    C,
}

/// Something that keeps a pair from being proved safe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    /// Its kind.
    pub reason: Reason,
    /// What is unknown, and what would settle it.
    pub message: Name,
}

impl Doubt {
    /// A doubt.
    pub fn new(reason: Reason, message: impl Into<Name>) -> Self {
        Self { reason, message: message.into() }
    }
}

/// A doubt about a stretch of text, such as a line of conditional compilation.
#[derive(Clone, Debug)]
pub struct TextDoubt {
    /// It concerns each pair whose text overlaps this.
    pub span: Span,
    /// Its line.
    pub line: u32,
    /// It does not concern a pair with this text inside one body.
    pub harmless_within: Option<Span>,
    /// What is in doubt.
    pub doubt: Doubt,
}

/// One use or declaration of a name in the text.
#[derive(Clone, Debug)]
pub struct Mention {
    /// As the language compares names.
    pub name: Name,
    /// What it stands for, if that is a variable.
    pub variable: Option<VariableId>,
    /// Where it stands.
    pub span: Span,
    /// False if it is hidden behind the span, as in a macro, so that it cannot be renamed.
    pub is_editable: bool,
}

/// A function, subroutine or program.
#[derive(Clone, Debug)]
pub struct Routine {
    /// Its name.
    pub name: Name,
    /// Its language.
    pub language: Language,
    /// Its parameters, in order.
    pub parameters: Vec<VariableId>,
    /// The variable that holds a function's value.
    pub result: Option<VariableId>,
    /// The area of its own variables that are shared only with the routines inside it.
    pub own_area: Option<Name>,
    /// Its top-level statements.
    pub body: Vec<StatementId>,
    /// The names in its statements, in any order.
    pub mentions: Vec<Mention>,
    /// The doubts about its text.
    pub text_doubts: Vec<TextDoubt>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) statements: Vec<Statement>,
    pub(crate) labels: u32,
    shared: foldhash::HashMap<Shared, VariableId>,
}

/// A loop and the next loop of its sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The earlier loop.
    pub first: StatementId,
    /// The later one.
    pub second: StatementId,
    /// 1 for loops that lie in no other.
    pub depth: u32,
}

impl Routine {
    /// A routine with no statements.
    pub fn new(name: Name, language: Language) -> Self {
        Self {
            name,
            language,
            parameters: Vec::new(),
            result: None,
            own_area: None,
            body: Vec::new(),
            mentions: Vec::new(),
            text_doubts: Vec::new(),
            variables: Vec::new(),
            statements: Vec::new(),
            labels: Label::RETURN.0 + 1,
            shared: Default::default(),
        }
    }

    /// Adds a variable, unless it is a shared one that the routine already has.
    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        let new = VariableId(self.variables.len() as u32);
        let id = match &variable.storage {
            Storage::Shared(key) => *self.shared.entry(key.clone()).or_insert(new),
            _ => new,
        };
        if id == new {
            self.variables.push(variable);
        }
        id
    }

    /// A new temporary to hold a value. Messages call it by the value's first variable.
    pub fn add_temporary_for(&mut self, value: &Expr, ty: Type) -> Place {
        let name = value.first_variable().map_or("a value".into(), |id| self[id].name.clone());
        let id = self.add_variable(Variable::new(name, ty, Storage::Temporary));
        self.place(id)
    }

    /// Puts temporaries in place of the subscripts that have effects, so that the place can be used again and
    /// again. Returns the assignments that set them.
    pub fn settle_subscripts(&mut self, place: &mut Place) -> Vec<Expr> {
        let subscripts = place.steps.iter_mut().flat_map(|step| match step {
            Step::At(subscript) => vec![subscript],
            Step::Range(range) => {
                [&mut range.from, &mut range.to, &mut range.stride].into_iter().flatten().collect()
            }
            _ => Vec::new(),
        });
        let settle = |subscript: &mut Expr| {
            let copy = self.add_temporary_for(subscript, Type::INTEGER);
            Expr::assign(copy.clone(), std::mem::replace(subscript, Expr::Read(copy)))
        };
        subscripts.filter(|subscript| !subscript.is_pure()).map(settle).collect()
    }

    /// Adds a statement, which must then be put in exactly one sequence.
    pub fn add_statement(&mut self, mut statement: Statement) -> StatementId {
        statement.kind = self.as_extreme_update(&statement.kind).unwrap_or(statement.kind);
        self.statements.push(statement);
        StatementId(self.statements.len() as u32 - 1)
    }

    /// A new place to jump to.
    pub fn add_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    /// Its variables.
    pub fn variables_mut(&mut self) -> &mut [Variable] {
        &mut self.variables
    }

    /// The whole of a variable.
    pub fn place(&self, id: VariableId) -> Place {
        Place { base: Base::Variable(id), steps: Vec::new(), ty: self[id].ty, is_volatile: false }
    }

    /// Every sequence of statements, with the number of loops around it.
    pub(crate) fn sequences(&self) -> Vec<(&[StatementId], u32)> {
        let mut found = vec![(&self.body[..], 0)];
        let mut next = 0;
        while let Some(&(sequence, depth)) = found.get(next) {
            for &id in sequence {
                let depth = depth + u32::from(self[id].written_loop().is_some());
                found.extend(self[id].sequences().map(|inner| (inner, depth)));
            }
            next += 1;
        }
        found
    }

    /// Whether some expression in the statements, at any depth, is wanted.
    pub(crate) fn any_expression(
        &self,
        sequence: &[StatementId],
        is_wanted: &impl Fn(&Expr) -> bool,
    ) -> bool {
        fn search(expr: &Expr, is_wanted: &impl Fn(&Expr) -> bool, is_found: &mut bool) {
            *is_found |= is_wanted(expr);
            expr.for_each_part(&mut |part| search(part, is_wanted, is_found));
        }
        sequence.iter().any(|&id| {
            let mut is_found = false;
            self[id].for_each_expression(|expr| search(expr, is_wanted, &mut is_found));
            is_found || self[id].sequences().any(|inner| self.any_expression(inner, is_wanted))
        })
    }

    /// The loops that stand in the text, in its order, each with its depth as in a [`Pair`].
    pub fn loops(&self) -> Vec<(StatementId, u32)> {
        let all = self
            .sequences()
            .into_iter()
            .flat_map(|(sequence, around)| sequence.iter().map(move |&id| (id, around + 1)));
        let mut loops: Vec<_> = all.filter(|&(id, _)| self[id].written_loop().is_some()).collect();
        loops.sort_by_key(|&(id, _)| self[id].span.start);
        loops
    }

    /// Each loop with the next loop of its sequence, in the order of the text.
    pub fn pairs(&self) -> Vec<Pair> {
        let mut pairs = Vec::new();
        for (sequence, around) in self.sequences() {
            let loops = sequence.iter().copied().filter(|&id| self[id].written_loop().is_some());
            let neighbours = loops.clone().zip(loops.skip(1));
            pairs.extend(neighbours.map(|(first, second)| Pair { first, second, depth: around + 1 }));
        }
        pairs.sort_by_key(|pair| self[pair.first].span.start);
        pairs
    }
}

impl std::ops::Index<VariableId> for Routine {
    type Output = Variable;
    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }
}

impl std::ops::IndexMut<VariableId> for Routine {
    fn index_mut(&mut self, id: VariableId) -> &mut Variable {
        &mut self.variables[id.index()]
    }
}

impl std::ops::Index<StatementId> for Routine {
    type Output = Statement;
    fn index(&self, id: StatementId) -> &Statement {
        &self.statements[id.index()]
    }
}
