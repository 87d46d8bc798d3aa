//! The operations of image programs: FREIA's AIPO functions, and host arithmetic.

use std::fmt;

/// The type of an operation: what runs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// A 3×3 neighbourhood unit.
    Poc,
    /// The pixel-wise unit.
    Alu,
    /// A thresholder.
    Threshold,
    /// A measure unit.
    Measure,
    /// The host, on stored images, since SPoC lacks the operation.
    Host,
    /// Nothing: a copy, or host arithmetic.
    Free,
}

/// What an operation reads and writes. As C arguments they go in the order of the fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The images written: 0 or 1.
    pub outputs: usize,
    /// The images read.
    pub inputs: usize,
    /// The parameters.
    pub params: usize,
    /// The scalars written.
    pub results: usize,
}

macro_rules! operations {
    ($($variant:ident $name:literal $unit:ident [$outputs:literal $inputs:literal $params:literal $results:literal] $meaning:literal;)*) => {
        /// The id of an operation. Below, `a` and `b` are its images and `c` its parameter.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Operation {
            $(#[doc = $meaning] $variant,)*
        }

        impl Operation {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The operation with this [name](Self::name).
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// Its name in programs: FREIA's, without `freia_aipo_`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// What runs it. For a convolution that depends on the size: see
            /// [`Statement::unit`](crate::Statement::unit).
            pub fn unit(self) -> Unit {
                match self {
                    $(Self::$variant => Unit::$unit,)*
                }
            }

            /// What it reads and writes.
            pub fn signature(self) -> Signature {
                match self {
                    $(Self::$variant => {
                        Signature { outputs: $outputs, inputs: $inputs, params: $params, results: $results }
                    })*
                }
            }
        }
    };
}

operations! {
    Add "add" Alu [1 2 0 0] "`a + b`, wrapping.";
    Sub "sub" Alu [1 2 0 0] "`a - b`, wrapping.";
    Mul "mul" Alu [1 2 0 0] "`a * b`, wrapping.";
    Div "div" Alu [1 2 0 0] "`a / b`.";
    Addsat "addsat" Alu [1 2 0 0] "`a + b`, saturating.";
    Subsat "subsat" Alu [1 2 0 0] "`a - b`, saturating.";
    Absdiff "absdiff" Alu [1 2 0 0] "The magnitude of `a - b`.";
    Inf "inf" Alu [1 2 0 0] "The lesser of `a` and `b`.";
    Sup "sup" Alu [1 2 0 0] "The greater of `a` and `b`.";
    And "and" Alu [1 2 0 0] "`a & b`.";
    Or "or" Alu [1 2 0 0] "`a | b`.";
    Xor "xor" Alu [1 2 0 0] "`a ^ b`.";
    Mask "mask" Alu [1 2 0 0] "`a` where `b` is not 0, else 0.";
    ReplaceConst "replace_const" Alu [1 2 1 0] "`b` where `a` is `c`, else 0.";
    Not "not" Alu [1 1 0 0] "`~a`.";
    Log2 "log2" Alu [1 1 0 0] "The base-2 logarithm of `a`, rounded down.";
    AddConst "add_const" Alu [1 1 1 0] "`a + c`, wrapping.";
    InfConst "inf_const" Alu [1 1 1 0] "The lesser of `a` and `c`.";
    SupConst "sup_const" Alu [1 1 1 0] "The greater of `a` and `c`.";
    SubConst "sub_const" Alu [1 1 1 0] "`a - c`, wrapping.";
    ConstSub "const_sub" Alu [1 1 1 0] "`c - a`, wrapping.";
    AndConst "and_const" Alu [1 1 1 0] "`a & c`.";
    OrConst "or_const" Alu [1 1 1 0] "`a | c`.";
    XorConst "xor_const" Alu [1 1 1 0] "`a ^ c`.";
    AddsatConst "addsat_const" Alu [1 1 1 0] "`a + c`, saturating.";
    SubsatConst "subsat_const" Alu [1 1 1 0] "`a - c`, saturating.";
    ConstSubsat "const_subsat" Alu [1 1 1 0] "`c - a`, saturating.";
    AbsdiffConst "absdiff_const" Alu [1 1 1 0] "The magnitude of `a - c`.";
    MulConst "mul_const" Alu [1 1 1 0] "`a * c`, wrapping.";
    DivConst "div_const" Alu [1 1 1 0] "`a / c`.";
    ConstDiv "const_div" Alu [1 1 1 0] "`c / a`.";
    SetConstant "set_constant" Alu [1 0 1 0] "`c` everywhere.";
    Threshold "threshold" Threshold [1 1 3 0] "Takes `low, high, binarize`: 0 outside the range.";
    Erode6c "erode_6c" Poc [1 1 1 0] "The least neighbour under a kernel, on a hexagonal grid.";
    Dilate6c "dilate_6c" Poc [1 1 1 0] "The greatest neighbour under a kernel, on a hexagonal grid.";
    Erode8c "erode_8c" Poc [1 1 1 0] "The least neighbour under a kernel.";
    Dilate8c "dilate_8c" Poc [1 1 1 0] "The greatest neighbour under a kernel.";
    Convolution "convolution" Poc [1 1 3 0] "Takes `kernel, width, height`: the weighted sum.";
    GlobalMin "global_min" Measure [0 1 0 1] "The least pixel.";
    GlobalMax "global_max" Measure [0 1 0 1] "The greatest pixel.";
    GlobalMinCoord "global_min_coord" Measure [0 1 0 3] "The least pixel, and its `x` and `y`.";
    GlobalMaxCoord "global_max_coord" Measure [0 1 0 3] "The greatest pixel, and its `x` and `y`.";
    GlobalVol "global_vol" Measure [0 1 0 1] "The sum of the pixels.";
    Cast "cast" Host [1 1 0 0] "`a` converted between pixel types.";
    FastCorrelation "fast_correlation" Host [1 2 1 0] "How far `a` is from each shift of `b`, up to `c`.";
    Median8c "median_8c" Host [1 1 1 0] "The median neighbour under a kernel.";
    GlobalSad "global_sad" Host [0 2 0 1] "The sum of the magnitudes of `a - b`.";
    Copy "copy" Free [1 1 0 0] "`a`.";
    ScalarCopy "scalar_copy" Free [0 0 1 1] "One scalar assigned to another.";
    Scalar "scalar" Free [0 0 1 1] "The value of a C expression, on the host.";
}

/// Each binary operation, its form when `b` is a constant, and its form when `a` is.
const CONSTANT_FORMS: [(Operation, [Operation; 2]); 12] = {
    use Operation::*;
    [
        (Add, [AddConst, AddConst]),
        (Sub, [SubConst, ConstSub]),
        (Mul, [MulConst, MulConst]),
        (Div, [DivConst, ConstDiv]),
        (Addsat, [AddsatConst, AddsatConst]),
        (Subsat, [SubsatConst, ConstSubsat]),
        (Absdiff, [AbsdiffConst, AbsdiffConst]),
        (Inf, [InfConst, InfConst]),
        (Sup, [SupConst, SupConst]),
        (And, [AndConst, AndConst]),
        (Or, [OrConst, OrConst]),
        (Xor, [XorConst, XorConst]),
    ]
};

impl Operation {
    /// Whether its two images may be swapped.
    pub fn commutes(self) -> bool {
        use Operation::*;
        matches!(self, Add | Mul | Addsat | Absdiff | Inf | Sup | And | Or | Xor | GlobalSad)
    }

    /// Whether its first parameter is a kernel.
    pub fn takes_kernel(self) -> bool {
        self.unit() == Unit::Poc || self == Self::Median8c
    }

    /// The form that keeps the image at `position` and takes the other as a constant.
    pub(crate) fn keeping_image(self, position: usize) -> Option<Self> {
        CONSTANT_FORMS.iter().find(|(binary, _)| *binary == self).map(|(_, forms)| forms[position])
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Poc => "a POC",
            Self::Alu => "the ALU",
            Self::Threshold => "a thresholder",
            Self::Measure => "a measure unit",
            Self::Host => "the host",
            Self::Free => "no unit",
        })
    }
}
