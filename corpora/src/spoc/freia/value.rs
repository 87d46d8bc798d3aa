//! What is known of a value before run time, and C's arithmetic on that.
//!
//! A value that is not known is an expression over symbols. A symbol never changes, so equal texts are
//! equal values wherever they stand.

use std::collections::BTreeSet;
use std::rc::Rc;

use highwater_fusion::ir::Name;

use crate::code::c::constant;
use crate::code::c::syntax::TypeKind;

/// A longer expression becomes a symbol of its own.
const MAX_TEXT_BYTES: usize = 600;

pub type SymbolId = usize;
pub type ObjectId = usize;

/// The results of measures that a value depends on.
pub type Measures = BTreeSet<SymbolId>;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(i64, Integer),
    Unknown(Rc<Unknown>),
    Pointer { place: Place, may_be_null: bool },
}

#[derive(Debug, PartialEq)]
pub struct Unknown {
    /// C, in which `{7}` stands for symbol 7.
    pub text: String,
    pub kind: Kind,
    /// The symbol, if it is no more than that.
    pub symbol: Option<SymbolId>,
    pub measures: Measures,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Integer(Integer),
    Real,
    /// A symbol that an `int32_t` cannot stand for, and so can be no operand. It may be a pointer.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Integer {
    pub bits: u8,
    pub is_signed: bool,
}

/// An object, or a part of one.
#[derive(Clone, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub object: ObjectId,
    pub path: Vec<Key>,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Index(i64),
    Member(Name),
    /// An index that is not known, or a member of a union.
    Any,
}

impl Place {
    pub fn whole(object: ObjectId) -> Self {
        Self { object, path: Vec::new() }
    }

    pub fn part(mut self, key: Key) -> Self {
        self.path.push(key);
        self
    }

    pub fn is_exact(&self) -> bool {
        !self.path.contains(&Key::Any)
    }

    /// So many elements further on.
    pub fn offset(mut self, by: Option<i64>) -> Self {
        match (self.path.last_mut(), by) {
            (_, Some(0)) | (Some(Key::Any), _) => {}
            (Some(last @ Key::Index(_)), _) => {
                let start = if let Key::Index(start) = *last { Some(start) } else { None };
                *last =
                    start.zip(by).and_then(|(start, by)| start.checked_add(by)).map_or(Key::Any, Key::Index);
            }
            _ => self.path.push(Key::Any),
        }
        self
    }
}

impl Integer {
    pub const INT: Self = Self { bits: 32, is_signed: true };

    pub fn of(kind: &TypeKind) -> Option<Self> {
        match *kind {
            TypeKind::Integer { bits: bits @ 1..=64, is_signed } => Some(Self { bits, is_signed }),
            TypeKind::Bool => Some(Self { bits: 1, is_signed: false }),
            TypeKind::Unknown(ref name) if name == "freia_status" => Some(Self::INT),
            _ => None,
        }
    }

    pub fn holds(self, other: Self) -> bool {
        self == other || self.bits > other.bits && (self.is_signed || !other.is_signed)
    }

    /// The type in which C computes with the two.
    fn common(self, other: Self) -> Self {
        let promoted = [self, other].map(|it| if it.bits < 32 { Self::INT } else { it });
        promoted.into_iter().max_by_key(|it| (it.bits, !it.is_signed)).unwrap_or(self)
    }

    /// `None` if the result needs all 64 bits.
    fn wrap(self, number: i64) -> Option<i64> {
        let spare = 64 - self.bits;
        match self {
            Self { bits: 1, .. } => Some((number != 0).into()),
            Self { is_signed: true, .. } => Some(number << spare >> spare),
            _ => ((number as u64) << spare >> spare).try_into().ok(),
        }
    }

    fn name(self) -> String {
        let sign = if self.is_signed { "" } else { "u" };
        if self.bits == 1 { "bool".into() } else { format!("{sign}int{}_t", self.bits) }
    }
}

impl Value {
    pub const fn int(number: i64) -> Self {
        Self::Number(number, Integer::INT)
    }

    pub fn pointer(place: Place) -> Self {
        Self::Pointer { place, may_be_null: false }
    }

    pub fn symbol(symbol: SymbolId, kind: Kind, measures: Measures) -> Self {
        Self::Unknown(Rc::new(Unknown {
            text: format!("{{{symbol}}}"),
            kind,
            symbol: Some(symbol),
            measures,
        }))
    }

    pub fn literal(text: &str) -> Option<Self> {
        match constant::integer_literal(text) {
            Some((number, ty)) => Some(Self::Number(number?, Integer::of(&ty.kind)?)),
            None => Self::expression(text.into(), Kind::Real, &[]).filter(|_| text.contains('.')),
        }
    }

    fn expression(text: String, kind: Kind, operands: &[&Self]) -> Option<Self> {
        let measures = operands.iter().flat_map(|operand| operand.measures()).collect();
        (text.len() <= MAX_TEXT_BYTES)
            .then(|| Self::Unknown(Rc::new(Unknown { text, kind, symbol: None, measures })))
    }

    pub fn number(&self) -> Option<i64> {
        if let Self::Number(number, _) = *self { Some(number) } else { None }
    }

    pub fn as_symbol(&self) -> Option<SymbolId> {
        if let Self::Unknown(unknown) = self { unknown.symbol } else { None }
    }

    pub fn truth(&self) -> Option<bool> {
        if let Self::Pointer { may_be_null: false, .. } = self {
            Some(true)
        } else {
            Some(self.number()? != 0)
        }
    }

    pub fn measures(&self) -> impl Iterator<Item = SymbolId> {
        let unknown = if let Self::Unknown(unknown) = self { Some(unknown) } else { None };
        unknown.into_iter().flat_map(|unknown| &unknown.measures).copied()
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Number(_, integer) => Kind::Integer(*integer),
            Self::Unknown(unknown) => unknown.kind,
            Self::Pointer { .. } => Kind::Opaque,
        }
    }

    /// Its text as an operand. Symbols are declared `int32_t`, so others need their type spelt out.
    fn operand(&self) -> Option<String> {
        let (text, is_atom) = match self {
            Self::Number(number, _) => (number.to_string(), *number >= 0),
            Self::Unknown(unknown) if unknown.kind != Kind::Opaque => {
                (unknown.text.clone(), !unknown.text.contains(' '))
            }
            _ => return None,
        };
        let text = if is_atom { text } else { format!("({text})") };
        Some(match self.kind() {
            Kind::Integer(integer) if !Integer::INT.holds(integer) && !text.starts_with('(') => {
                format!("({}){text}", integer.name())
            }
            _ => text,
        })
    }

    /// Each of these gives `None` if the result has no text.
    pub fn converted(&self, to: &TypeKind) -> Option<Self> {
        let (name, kind) = match (Integer::of(to), to, self) {
            (Some(integer), _, Self::Number(number, _)) => {
                return Some(Self::Number(integer.wrap(*number)?, integer));
            }
            (Some(integer), ..) => match self.kind() {
                Kind::Integer(own) if own == integer || integer == Integer::INT && integer.holds(own) => {
                    return Some(self.clone());
                }
                _ => (integer.name(), Kind::Integer(integer)),
            },
            (_, TypeKind::Real { bits: 32, is_complex: false }, _) => ("float".into(), Kind::Real),
            (_, TypeKind::Real { bits: 64, is_complex: false }, _) => ("double".into(), Kind::Real),
            // Whatever an undeclared type is, it holds a small number.
            (_, TypeKind::Pointer(_) | TypeKind::Unknown(_) | TypeKind::Void, _) => {
                let is_kept = self.kind() == Kind::Opaque || matches!(self.number(), Some(0..=127));
                return is_kept.then(|| self.clone());
            }
            _ => return None,
        };
        Self::expression(format!("({name}){}", self.operand()?), kind, &[self])
    }

    pub fn prefixed(&self, operator: &str) -> Option<Self> {
        if let ("!", Some(truth)) = (operator, self.truth()) {
            return Some(Self::int((!truth).into()));
        }
        let kind = if operator == "!" { Kind::Integer(Integer::INT) } else { common(self, self)? };
        if let (Some(number), Kind::Integer(integer)) = (self.number(), kind) {
            return Some(Self::Number(integer.wrap(constant::prefix(operator, number)?)?, integer));
        }
        Self::expression(format!("({operator}{})", self.operand()?), kind, &[self])
    }

    /// Not for `&&` and `||`.
    pub fn combined(&self, operator: &str, right: &Self) -> Option<Self> {
        if let (Self::Pointer { may_be_null: false, .. }, Self::Number(0, _))
        | (Self::Number(0, _), Self::Pointer { may_be_null: false, .. }) = (self, right)
        {
            return constant::binary(operator, 1, 0)
                .filter(|_| matches!(operator, "==" | "!="))
                .map(Self::int);
        }
        // Statuses are gathered with `|=`.
        if operator == "|" && *right == Self::int(0) {
            return Some(self.clone());
        }
        let operands = common(self, if matches!(operator, "<<" | ">>") { self } else { right })?;
        let compares = matches!(operator, "<" | ">" | "<=" | ">=" | "==" | "!=");
        let kind = if compares { Kind::Integer(Integer::INT) } else { operands };
        if let (Some(left), Some(right), Kind::Integer(operands), Kind::Integer(result)) =
            (self.number(), right.number(), operands, kind)
        {
            let number = constant::binary(operator, operands.wrap(left)?, operands.wrap(right)?)?;
            return Some(Self::Number(result.wrap(number)?, result));
        }
        Self::expression(format!("{} {operator} {}", self.operand()?, right.operand()?), kind, &[self, right])
    }

    pub fn choice(&self, if_so: &Self, if_not: &Self) -> Option<Self> {
        let text = format!("{} ? {} : {}", self.operand()?, if_so.operand()?, if_not.operand()?);
        Self::expression(text, common(if_so, if_not)?, &[self, if_so, if_not])
    }
}

fn common(left: &Value, right: &Value) -> Option<Kind> {
    match (left.kind(), right.kind()) {
        (Kind::Integer(left), Kind::Integer(right)) => Some(Kind::Integer(left.common(right))),
        (Kind::Opaque, _) | (_, Kind::Opaque) => None,
        _ => Some(Kind::Real),
    }
}
