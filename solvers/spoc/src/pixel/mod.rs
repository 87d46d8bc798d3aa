//! What each operation does to pixels. `docs/spoc.md` lists the choices that FREIA leaves open.

mod picture;

pub(crate) use picture::Arguments;
pub use picture::Picture;

use crate::Operation::{self, *};

/// The pixel types of FREIA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelType {
    /// From 0 to 255.
    U8,
    /// From -32,768 to 32,767.
    S16,
}

impl PixelType {
    /// Both, the narrower first.
    pub const ALL: [Self; 2] = [Self::U8, Self::S16];

    /// The least and the greatest pixel.
    pub fn range(self) -> (i64, i64) {
        match self {
            Self::U8 => (u8::MIN.into(), u8::MAX.into()),
            Self::S16 => (i16::MIN.into(), i16::MAX.into()),
        }
    }

    /// The pixel with the low bits of `value`.
    pub fn wrap(self, value: i64) -> i64 {
        match self {
            Self::U8 => (value as u8).into(),
            Self::S16 => (value as i16).into(),
        }
    }

    /// One pixel of an ALU operation, a threshold or a copy.
    pub(crate) fn pointwise(self, operation: Operation, pixels: &[i64], params: &[i64]) -> i64 {
        let fallback = if operation == Log2 { 0 } else { self.range().1 };
        self.defined_pointwise(operation, pixels, params).unwrap_or(fallback)
    }

    /// The same, but `None` for a division by zero, or the logarithm of a pixel below 1.
    pub(crate) fn defined_pointwise(
        self,
        operation: Operation,
        pixels: &[i64],
        params: &[i64],
    ) -> Option<i64> {
        let (least, greatest) = self.range();
        let c = params.first().map_or(0, |&value| self.wrap(value));
        let (a, b) = (pixels.first().copied().unwrap_or(c), pixels.get(1).copied().unwrap_or(c));
        let exact = match operation {
            Add | AddConst => a + b,
            Sub | SubConst => a - b,
            ConstSub => c - a,
            Mul | MulConst => a * b,
            Div | DivConst => a.checked_div(b)?,
            ConstDiv => c.checked_div(a)?,
            Addsat | AddsatConst => (a + b).clamp(least, greatest),
            Subsat | SubsatConst => (a - b).clamp(least, greatest),
            ConstSubsat => (c - a).clamp(least, greatest),
            Absdiff | AbsdiffConst => (a - b).abs(),
            Inf | InfConst => a.min(b),
            Sup | SupConst => a.max(b),
            And | AndConst => a & b,
            Or | OrConst => a | b,
            Xor | XorConst => a ^ b,
            Mask => a * i64::from(b != 0),
            ReplaceConst => b * i64::from(a == c),
            Not => !a,
            Log2 => a.checked_ilog2()?.into(),
            Threshold if a < params[0] || a > params[1] => 0,
            Threshold if params[2] != 0 => greatest,
            _ => a,
        };
        Some(self.wrap(exact))
    }
}
