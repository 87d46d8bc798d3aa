//! Expressions, and the places in memory that they read and write.

use super::{Doubt, Name, Type, VariableId};

/// An expression. Its parts are evaluated from left to right.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// An integer or logical constant.
    Integer(i64),
    /// Any other value that never changes. Equal texts are equal values.
    Constant(Name),
    /// The value at a place.
    Read(Place),
    /// In the value of an assignment, what the target held.
    Old,
    /// A pointer to a place. Its ranges become the pointer's subscripts, counted from 1.
    Address(Place),
    /// A pointer to new memory, with a number for the place in the text that allocates it.
    Allocation(u32),
    /// An operator, the type that it computes in, and its operands.
    Operation(Operator, Type, Vec<Expr>),
    /// A condition, and the two values of which it evaluates one.
    Choice(Box<[Expr; 3]>),
    /// An assignment.
    Assign(Box<Assignment>),
    /// An effect of a call on a place.
    Touch(Box<Touch>),
    /// An effect of the named call beyond the routine's own places.
    Outside(Name, Outside),
    /// Evaluates its parts, and has a value of which nothing is known. Pointers among them escape.
    Unknown(Vec<Expr>),
    /// A value that the program fixes, but that the front end cannot tell.
    Undecided,
    /// A condition that holds for some data, whatever else does.
    Sometimes,
    /// Something that is not understood.
    Doubt(Doubt),
}

/// An operator.
#[derive(Clone, Debug, Hash, PartialEq, Eq)]
#[allow(missing_docs, reason = "most are what they are called")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// On integers, it rounds toward zero.
    Divide,
    /// It has the sign of the dividend.
    Remainder,
    Minimum,
    Maximum,
    Absolute,
    Less,
    LessOrEqual,
    Equal,
    Not,
    /// Evaluates both operands.
    And,
    /// Evaluates both operands.
    Or,
    /// Evaluates the second operand only if the first holds.
    AndThen,
    /// Evaluates the second operand only if the first fails.
    OrElse,
    BitAnd,
    BitOr,
    BitXor,
    /// To the operation's type, in a way that may change the value.
    Convert,
    /// From an unsigned type to a wider one.
    Widen,
    /// The value of the last operand.
    Last,
    /// Any other function of the operands alone that takes an instruction or two.
    Pure(Name),
    /// A function of the operands alone that takes a call.
    Library(Name),
}

/// A store.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    /// Where.
    pub target: Place,
    /// What.
    pub value: Expr,
    /// Whether the expression's own value is the old one, as for `i++`.
    pub yields_old: bool,
}

/// A read or write that a call, or a statement like one, makes.
#[derive(Clone, Debug, PartialEq)]
pub struct Touch {
    /// Where.
    pub place: Place,
    /// Whether it writes. A write that is not certain leaves the old value alive.
    pub is_write: bool,
    /// Whether it is sure to happen, and to all of the place.
    pub is_certain: bool,
    /// The callee.
    pub by: Name,
}

/// What a call does beyond its arguments.
#[derive(Clone, Debug, PartialEq)]
pub enum Outside {
    /// It may read whatever other routines can reach.
    Reads,
    /// It may read and write that, and do input and output.
    Anything,
    /// Input or output, on this unit if that is known.
    Stream(Option<Box<Expr>>),
    /// An access of this type through a pointer of unknown origin; true for a write.
    Pointee(Type, bool),
}

/// Some memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// The object.
    pub base: Base,
    /// The way to a part of it.
    pub steps: Vec<Step>,
    /// The type of that part, or of its elements.
    pub ty: Type,
    /// Whether accesses must keep their order.
    pub is_volatile: bool,
}

/// An object.
#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    /// A variable.
    Variable(VariableId),
    /// What a pointer points to. In C the first step is always a subscript.
    Pointee(Box<Expr>),
}

/// A step into an object.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// One subscript, which stays within its dimension.
    At(Expr),
    /// Many subscripts of one dimension.
    Range(Box<Range>),
    /// A member that overlaps no other.
    Field(Name),
    /// A part that is not known, or that may overlap others, like a union's member.
    Somewhere,
    /// An array's bounds.
    Shape,
}

/// A section of a dimension. An end that is not given is not known.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "they are as in a DO loop")]
pub struct Range {
    pub from: Option<Expr>,
    pub to: Option<Expr>,
    /// `None` is 1.
    pub stride: Option<Expr>,
}

impl Place {
    /// What a pointer points to.
    pub fn pointee(pointer: Expr, steps: Vec<Step>, ty: Type) -> Self {
        Self { base: Base::Pointee(Box::new(pointer)), steps, ty, is_volatile: false }
    }

    /// The variable that it is the whole of.
    pub fn as_variable(&self) -> Option<VariableId> {
        match self.base {
            Base::Variable(id) if self.steps.is_empty() => Some(id),
            _ => None,
        }
    }

    /// The variable that it lies in or is reached from.
    pub fn first_variable(&self) -> Option<VariableId> {
        match &self.base {
            Base::Variable(id) => Some(*id),
            Base::Pointee(pointer) => pointer.first_variable(),
        }
    }

    pub(crate) fn for_each_part<'a>(&'a self, see: &mut impl FnMut(&'a Expr)) {
        if let Base::Pointee(pointer) = &self.base {
            see(pointer);
        }
        for step in &self.steps {
            match step {
                Step::At(subscript) => see(subscript),
                Step::Range(range) => {
                    [&range.from, &range.to, &range.stride].into_iter().flatten().for_each(&mut *see)
                }
                Step::Field(_) | Step::Somewhere | Step::Shape => {}
            }
        }
    }
}

impl Expr {
    /// An operation on two operands.
    pub fn binary(operator: Operator, ty: Type, left: Self, right: Self) -> Self {
        Self::Operation(operator, ty, vec![left, right])
    }

    /// The negation of a condition.
    pub fn negated(self) -> Self {
        Self::Operation(Operator::Not, Type::Logical, vec![self])
    }

    /// A plain assignment.
    pub fn assign(target: Place, value: Self) -> Self {
        Self::Assign(Box::new(Assignment { target, value, yields_old: false }))
    }

    /// A read or write by a call, which may or may not happen.
    pub fn touch(place: Place, is_write: bool, by: &Name) -> Self {
        Self::Touch(Box::new(Touch { place, is_write, is_certain: false, by: by.clone() }))
    }

    /// Its value after `effect`.
    pub fn after(self, effect: Self) -> Self {
        Self::binary(Operator::Last, Type::Other, effect, self)
    }

    /// Its value, if it is plain arithmetic on constants.
    pub fn as_constant(&self) -> Option<i64> {
        match self {
            Self::Integer(value) => Some(*value),
            Self::Operation(operator, Type::Integer { is_signed: true, .. }, operands) => {
                let [left, right] = &operands[..] else { return None };
                operator.fold(left.as_constant()?, right.as_constant()?)
            }
            _ => None,
        }
    }

    pub(crate) fn first_variable(&self) -> Option<VariableId> {
        match self {
            Self::Read(place) | Self::Address(place) => place.first_variable(),
            Self::Assign(assignment) => assignment.target.first_variable(),
            Self::Operation(_, _, operands) => operands.iter().find_map(Self::first_variable),
            _ => None,
        }
    }

    /// Visits the expressions directly inside it.
    pub(crate) fn for_each_part<'a>(&'a self, see: &mut impl FnMut(&'a Self)) {
        match self {
            Self::Read(place) | Self::Address(place) => place.for_each_part(see),
            Self::Operation(_, _, parts) | Self::Unknown(parts) => parts.iter().for_each(see),
            Self::Choice(parts) => parts.iter().for_each(see),
            Self::Assign(assignment) => {
                assignment.target.for_each_part(see);
                see(&assignment.value);
            }
            Self::Touch(touch) => touch.place.for_each_part(see),
            Self::Outside(_, Outside::Stream(Some(unit))) => see(unit),
            Self::Integer(_)
            | Self::Constant(_)
            | Self::Old
            | Self::Undecided
            | Self::Sometimes
            | Self::Allocation(_)
            | Self::Outside(..)
            | Self::Doubt(_) => {}
        }
    }
}

impl Operator {
    /// Its result on two integers, unless that overflows or it is no such operator.
    pub fn fold(&self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div(right),
            Self::Remainder => left.checked_rem(right),
            Self::Minimum => Some(left.min(right)),
            Self::Maximum => Some(left.max(right)),
            Self::BitAnd => Some(left & right),
            Self::BitOr => Some(left | right),
            Self::BitXor => Some(left ^ right),
            _ => None,
        }
    }
}
