//! Variables and their types.

use super::{Doubt, Expr, Name};

/// A variable of a routine.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub struct VariableId(pub(crate) u32);

impl VariableId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The type of a value, or of an array's elements.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    /// An integer. Signed arithmetic may not overflow; unsigned arithmetic wraps around.
    Integer {
        /// Its width.
        bits: u8,
        /// Whether it can be negative.
        is_signed: bool,
    },
    /// A real or complex number.
    Real {
        /// The width of each part.
        bits: u8,
    },
    /// True is 1, and false is 0.
    Logical,
    /// An address. Arithmetic on it counts elements.
    Pointer,
    /// The bounds of an array, as opposed to its elements.
    Shape,
    /// A record, text, or anything else. It may overlap any type.
    Other,
}

impl Type {
    /// The usual integer.
    pub const INTEGER: Self = Self::Integer { bits: 32, is_signed: true };

    /// Whether it is an integer type.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Integer { .. })
    }

    /// Whether it is a floating-point type.
    pub fn is_real(self) -> bool {
        matches!(self, Self::Real { .. })
    }

    pub(crate) fn is_unsigned(self) -> bool {
        matches!(self, Self::Integer { is_signed: false, .. })
    }
}

/// Where a variable lives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    /// It ends with the call. C's parameters are local.
    Local,
    /// A local that stands nowhere in the text.
    Temporary,
    /// The caller's memory, which nothing else reaches while it is changed: a Fortran dummy argument.
    Reference,
    /// Other routines or later calls can reach it.
    Shared(Shared),
}

/// The identity of a variable across routines.
#[derive(Clone, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shared {
    /// A module, a COMMON block, a file or a routine.
    pub area: Name,
    /// How the area is divided. Members of different layouts of one area may overlap.
    pub layout: u64,
    /// Which member of the layout it is.
    pub member: Name,
}

/// One dimension of an array parameter, for matching it with what a caller passes.
#[derive(Clone, Debug, PartialEq)]
pub struct Dimension {
    /// The first subscript.
    pub lower: Expr,
    /// The last; `None` if the shape is the caller's.
    pub upper: Option<Expr>,
}

/// A variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// As the language compares names.
    pub name: Name,
    /// Its type, or its elements'.
    pub ty: Type,
    /// The type as it is declared. One index can stand for another only if these are equal.
    pub declared_type: Name,
    /// Where it is declared, if that is inside a block.
    pub declared_at: Option<u32>,
    /// Whether it is an array, or otherwise has parts.
    pub has_parts: bool,
    /// For an array parameter, its dimensions.
    pub dimensions: Vec<Dimension>,
    /// Where it lives.
    pub storage: Storage,
    /// Whether it is a caller's memory, as a [`Storage::Reference`] always is, and a shared variable may be.
    pub is_argument: bool,
    /// Whether pointers from elsewhere may point into it.
    pub is_target: bool,
    /// For a pointer: whether it is C's `restrict` throughout the routine.
    pub is_restrict: bool,
    /// Whether text that the analysis does not see may read or change it.
    pub has_unseen_uses: bool,
    /// Why its declaration is not known for sure.
    pub doubt: Option<Doubt>,
}

impl Variable {
    /// A scalar with no attributes.
    pub fn new(name: Name, ty: Type, storage: Storage) -> Self {
        Self {
            name,
            ty,
            declared_type: Name::default(),
            declared_at: None,
            has_parts: ty == Type::Other,
            dimensions: Vec::new(),
            is_argument: storage == Storage::Reference,
            storage,
            is_target: false,
            is_restrict: false,
            has_unseen_uses: false,
            doubt: None,
        }
    }

    /// Whether its value outlasts the call.
    pub(crate) fn outlives_call(&self) -> bool {
        matches!(self.storage, Storage::Reference | Storage::Shared(_))
    }
}
