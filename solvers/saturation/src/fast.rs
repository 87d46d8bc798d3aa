//! The fast estimate.

use crate::cut::good_cut;
use crate::{Deadline, Instance, Outcome};

/// The fast estimate, in near-linear time.
///
/// Like Greedy-k, it gives each value one killer and takes a maximum antichain. But it needs no sets
/// of descendants: two linear sweeps settle most values, and the rest go to their latest reader.
pub fn greedy_k_fast(instance: Instance<'_>, deadline: Deadline) -> Outcome {
    Outcome::heuristic(good_cut(instance, deadline))
}
