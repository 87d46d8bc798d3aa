//! The intrinsic procedures.

use highwater_fusion::ir::Operator;

/// What an intrinsic function gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Gives {
    Integer,
    Real,
    Logical,
    Text,
    /// The type of its first argument.
    Alike,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    /// A function of each element that takes an instruction or two.
    Elemental,
    /// One that takes a call.
    Mathematical,
    /// It reads whole arrays, and gives a scalar unless it is given a dimension.
    Reducing,
    /// It reads whole arrays, and gives one.
    Shaping,
    /// It looks at no value, and its answer never changes.
    Fixed,
    /// It looks at no value, but at a shape or status.
    Inquiring,
}

const FUNCTIONS: [(Class, Gives, &str); 16] = [
    (
        Class::Elemental,
        Gives::Alike,
        "abs iabs dabs cabs cdabs zabs sign isign dsign dim idim ddim mod amod dmod modulo max min max0 min0 amax1 amin1 dmax1 dmin1 \
        sqrt dsqrt aint anint dint dnint conjg dconjg merge iand ior ieor not and or xor ishft ishftc ibits ibset ibclr shiftl shiftr shifta lshift rshift \
        fraction spacing rrspacing nearest scale adjustl adjustr",
    ),
    (
        Class::Elemental,
        Gives::Integer,
        "int ifix idint nint idnint floor ceiling ichar iachar index len_trim scan verify exponent max1 min1 popcnt leadz trailz",
    ),
    (
        Class::Elemental,
        Gives::Real,
        "real dble float dfloat sngl dreal cmplx dcmplx aimag dimag imag dprod amax0 amin0",
    ),
    (Class::Elemental, Gives::Logical, "btest lge lgt lle llt isnan logical ieee_is_nan ieee_is_finite"),
    (Class::Elemental, Gives::Text, "char achar trim repeat"),
    (
        Class::Mathematical,
        Gives::Real,
        "exp dexp cexp log alog dlog clog log10 alog10 dlog10 sin dsin csin cos dcos ccos tan dtan asin dasin acos dacos atan datan atan2 \
        datan2 sinh dsinh cosh dcosh tanh dtanh asinh acosh atanh erf erfc derf derfc gamma log_gamma hypot csqrt zsqrt cdsqrt",
    ),
    (Class::Reducing, Gives::Alike, "sum product maxval minval dot_product norm2 iall iany"),
    (Class::Reducing, Gives::Logical, "all any"),
    (Class::Reducing, Gives::Integer, "count"),
    (Class::Shaping, Gives::Alike, "matmul transpose reshape spread pack unpack cshift eoshift"),
    (Class::Shaping, Gives::Integer, "maxloc minloc findloc"),
    (Class::Shaping, Gives::Text, "transfer"),
    (Class::Fixed, Gives::Alike, "epsilon huge tiny"),
    (
        Class::Fixed,
        Gives::Integer,
        "kind digits radix precision range minexponent maxexponent bit_size storage_size selected_int_kind selected_real_kind",
    ),
    (Class::Inquiring, Gives::Integer, "size lbound ubound shape len"),
    (Class::Inquiring, Gives::Logical, "allocated associated present is_contiguous"),
];

pub fn function(name: &str) -> Option<(Class, Gives)> {
    static TABLE: std::sync::LazyLock<foldhash::HashMap<&str, (Class, Gives)>> =
        std::sync::LazyLock::new(|| {
            FUNCTIONS
                .iter()
                .flat_map(|&(class, gives, names)| {
                    names.split_ascii_whitespace().map(move |name| (name, (class, gives)))
                })
                .collect()
        });
    TABLE.get(name).copied()
}

/// The operator that a function is.
pub fn operator(name: &str) -> Option<Operator> {
    Some(match name {
        "max" | "max0" | "amax1" | "dmax1" => Operator::Maximum,
        "min" | "min0" | "amin1" | "dmin1" => Operator::Minimum,
        "abs" | "iabs" => Operator::Absolute,
        "mod" => Operator::Remainder,
        "iand" => Operator::BitAnd,
        "ior" => Operator::BitOr,
        "ieor" => Operator::BitXor,
        _ => return None,
    })
}

/// For a subroutine that sets its arguments from some hidden state, the name of that state.
pub fn stateful_subroutine(name: &str) -> Option<&'static str> {
    match name {
        "random_number" | "random_seed" => Some("random"),
        "cpu_time" | "system_clock" | "date_and_time" => Some("clock"),
        _ => None,
    }
}
