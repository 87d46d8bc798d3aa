//! A Fortran file as a tree. Names are in lower case, and are not yet resolved.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use highwater_fusion::ir::{Name, Span};

use crate::code::SyntaxError;
use crate::code::rewrite::DoLoop;

/// A program unit, a procedure inside one, or an interface body.
#[derive(Default)]
pub struct Unit {
    pub kind: UnitKind,
    pub name: Word,
    /// An alternate return is `*`.
    pub dummies: Vec<Name>,
    pub result: Option<Name>,
    pub is_pure: bool,
    /// Whether it is bound to a name that may be a C function's.
    pub is_foreign: bool,
    pub declarations: Rc<Declarations>,
    pub body: Vec<Statement>,
    pub contains: Vec<Rc<Unit>>,
    pub entries: Vec<Name>,
    pub assigned_labels: Vec<u32>,
    pub span: Span,
    /// The loops in its own text, and whether two are in one block.
    pub loops: usize,
    pub has_pair: bool,
    /// The first of its statements that did not parse.
    pub error: Option<SyntaxError>,
    /// Of its code, without comments or layout.
    pub hash: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum UnitKind {
    Program,
    Module,
    /// Or block data: nothing can call or use it.
    Submodule,
    Procedure,
    /// Statements with no END, such as an included file has.
    #[default]
    Fragment,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    pub name: Name,
    pub span: Span,
    /// Whether it stands at `span` in one piece.
    pub is_written: bool,
}

#[derive(Default)]
pub struct Declarations {
    pub uses: Vec<Use>,
    /// By first letter. IMPLICIT NONE gives each `None`.
    pub implicit: HashMap<u8, Option<TypeSpec>>,
    pub entities: HashMap<Name, Entity>,
    pub types: HashMap<Name, DerivedType>,
    pub interfaces: HashMap<Name, Rc<Unit>>,
    pub generics: HashMap<Name, Vec<Name>>,
    pub commons: HashMap<Name, Vec<Name>>,
    pub equivalences: Vec<Vec<Reference>>,
    pub namelists: HashMap<Name, Vec<Name>>,
    /// Whether each name is public; the empty name has the default.
    pub access: HashMap<Name, bool>,
    pub saves_all: bool,
    pub overloads_assignment: bool,
    /// What might declare anything more of any name, such as a file that was not found.
    pub gap: Option<Name>,
    /// The names that text of another build may declare.
    pub disputed: HashSet<Name>,
}

pub struct Use {
    pub module: Name,
    pub is_only: bool,
    /// The local name, and the module's.
    pub names: Vec<(Name, Name)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeSpec {
    pub base: BaseType,
    /// As written, with its kind.
    pub spelling: Name,
    /// The lengths that are more than a number. They are worked out when a procedure starts.
    pub lengths: Rc<[Expr]>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum BaseType {
    Integer,
    /// Complex too.
    Real,
    Logical,
    Character,
    Derived(Name),
    Class(Name),
}

#[derive(Clone, Default)]
pub struct Entity {
    pub ty: Option<TypeSpec>,
    pub dimensions: Vec<Bounds>,
    pub attributes: Attributes,
    /// For a named constant.
    pub value: Option<Rc<Expr>>,
    pub common: Option<Name>,
    /// For a PROCEDURE, its interface.
    pub interface: Option<Name>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub struct Attributes: u16 {
        const PARAMETER = 1;
        const POINTER = 1 << 1;
        const TARGET = 1 << 2;
        const ALLOCATABLE = 1 << 3;
        const SAVE = 1 << 4;
        const VOLATILE = 1 << 5;
        const EXTERNAL = 1 << 6;
        const INTRINSIC = 1 << 7;
        const VALUE = 1 << 8;
        /// INTENT(IN).
        const INPUT = 1 << 9;
        const CODIMENSION = 1 << 10;
        /// An argument or result of an ENTRY.
        const OF_ENTRY = 1 << 11;
    }
}

impl Entity {
    pub fn has(&self, any_of: Attributes) -> bool {
        self.attributes.intersects(any_of)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bounds {
    pub lower: Option<Rc<Expr>>,
    pub upper: Upper,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Upper {
    Given(Rc<Expr>),
    /// `*`
    AssumedSize,
    /// `:`
    Deferred,
}

#[derive(Default)]
pub struct DerivedType {
    pub parent: Option<Name>,
    pub components: HashMap<Name, Entity>,
    /// Whether assigning, freeing or printing one may call a procedure.
    pub has_hooks: bool,
}

#[derive(Debug, PartialEq)]
pub enum Expr {
    Integer(i64),
    Real(Name),
    Logical(bool),
    Text(Name),
    Reference(Reference),
    /// With its operator spelled as in Fortran 90. Parentheses are the operator `(`.
    Operation(Name, Vec<Expr>),
    /// An array constructor, or anything else whose value is not followed.
    List(Vec<Expr>),
    ImpliedDo(Vec<Expr>, Box<Control>),
}

#[derive(Debug, PartialEq)]
pub struct Reference {
    pub word: Word,
    pub suffixes: Vec<Suffix>,
}

#[derive(Debug, PartialEq)]
pub enum Suffix {
    Arguments(Vec<Argument>),
    Brackets(Vec<Argument>),
    Component(Name),
}

#[derive(Debug, PartialEq)]
pub struct Argument {
    pub keyword: Option<Name>,
    pub value: Operand,
}

#[derive(Debug, PartialEq)]
pub enum Operand {
    Value(Expr),
    Range(Box<[Option<Expr>; 3]>),
    /// `*`, with the label of an alternate return.
    Star(Option<u32>),
}

#[derive(Debug, PartialEq)]
pub struct Control {
    pub index: Word,
    pub start: Expr,
    pub limit: Expr,
    pub step: Option<Expr>,
    pub spelling: Name,
}

pub struct Statement {
    pub kind: StatementKind,
    pub label: Option<u32>,
    /// Its construct name.
    pub name: Option<Name>,
    pub line: u32,
    pub span: Span,
    pub is_own: bool,
}

pub enum StatementKind {
    Empty,
    Assign(Reference, Expr),
    Point(Reference, Expr),
    Call(Reference),
    /// An ELSE has no condition.
    If(Vec<(Option<Expr>, Vec<Statement>)>),
    /// CASE DEFAULT has no values.
    Select(Expr, Vec<(Vec<Argument>, Vec<Statement>)>),
    /// WHERE, with all its masks and statements.
    Masked(Vec<Expr>, Vec<Statement>),
    /// ASSOCIATE; or SELECT TYPE, which says nothing sure of its name, and whose blocks are the arms of an IF.
    Associate(Vec<(Word, Expr)>, bool, Vec<Statement>),
    Block(Rc<Declarations>, Vec<Statement>),
    Do(Box<Do>),
    /// To one of the labels, by the value; true if it may also go on.
    Jump(Option<Expr>, Vec<u32>, bool),
    AssignedJump,
    Exit(Option<Name>),
    Cycle(Option<Name>),
    Return,
    /// STOP, PAUSE or an alternate RETURN.
    Stop(Name, Vec<Argument>),
    Format,
    Entry,
    /// Input, output, or a statement with a list like theirs, such as ALLOCATE.
    Listed(Name, Vec<Argument>, Vec<Expr>),
    Directive(Name),
    Unreadable,
}

pub struct Do {
    pub header: DoHeader,
    pub body: Vec<Statement>,
    /// The label of a last statement that does nothing.
    pub next_label: Option<u32>,
    pub body_span: Span,
    /// `None` for FORALL, and for a loop that is not all in the file's own text.
    pub text: Option<DoLoop>,
    /// Whether its last statement also ends the loop around it.
    pub shares_end: bool,
}

pub enum DoHeader {
    Counted(Control),
    While(Option<Expr>),
    /// With its mask, and whether it says more of its variables.
    Concurrent(Vec<Control>, Option<Expr>, bool),
}

impl Declarations {
    /// The name is this scope's own, whatever else is said of it.
    pub fn note(&mut self, name: &Name) {
        self.entities.entry(name.clone()).or_default();
    }

    pub fn note_missing_include(&mut self, name: &str) {
        self.gap = Some(
            format!("the included file `{name}` was not found, or not once; -I would settle that").into(),
        );
    }
}

impl TypeSpec {
    /// The type of a name with this first letter, where nothing says otherwise.
    pub fn implicit(letter: u8) -> Self {
        let (base, spelling) = if (b'i'..=b'n').contains(&letter) {
            (BaseType::Integer, "integer")
        } else {
            (BaseType::Real, "real")
        };
        Self { base, spelling: spelling.into(), lengths: Rc::default() }
    }
}

impl Expr {
    /// The name that it is, with nothing after it.
    pub fn as_word(&self) -> Option<&Word> {
        match self {
            Self::Reference(Reference { word, suffixes }) if suffixes.is_empty() => Some(word),
            _ => None,
        }
    }
}

impl Argument {
    pub fn as_value(&self) -> Option<&Expr> {
        if let Operand::Value(value) = &self.value { Some(value) } else { None }
    }
}
