//! The published view of saturation: potential killers, killing functions, and the methods on them.

mod below;
mod enumerate;
mod extended;
mod function;
mod greedy;
mod potential;

pub use enumerate::enumerate;
pub use function::{KillingError, check_killing_function, saturating_values};
pub use greedy::{greedy_k, greedy_k_function};
pub use potential::{PotentialKillers, potential_killers};
