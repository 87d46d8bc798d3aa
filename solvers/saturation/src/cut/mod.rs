//! Saturation as one cut through the graph, and the search for the best cut.
//!
//! [`model`] states the [`problem`]. [`search`] drives the other modules, each of which is one step
//! and opens with the reason that it is sound.

mod ancestry;
mod branch;
mod charge;
mod closure;
mod conflicts;
mod descent;
mod dual;
pub(crate) mod estimate;
mod events;
pub(crate) mod lattice;
mod memo;
pub(crate) mod model;
pub(crate) mod problem;
mod progress;
pub(crate) mod reduce;
mod relax;
pub(crate) mod search;
mod split;
#[cfg(test)]
mod tests;
mod waist;
