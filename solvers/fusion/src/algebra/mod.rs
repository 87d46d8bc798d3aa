//! Integer arithmetic on unknowns: polynomials, formulas over them, and a test for solutions.

mod fact;
mod omega;
mod poly;

pub use fact::Fact;
pub use omega::Answer;
pub use poly::{Atom, Poly};
