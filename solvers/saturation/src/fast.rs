//! The fast estimate.

use crate::cut::estimate::estimate;
use crate::cut::model::Model;
use crate::{Deadline, Instance, Outcome};

/// The fast estimate, in near-linear time.
pub fn greedy_k_fast(instance: Instance<'_>, deadline: Deadline) -> Outcome {
    Outcome::heuristic(
        Model::new(instance, deadline)
            .and_then(|(model, problem)| Ok(model.answer(&estimate(&problem, deadline)?))),
    )
}
