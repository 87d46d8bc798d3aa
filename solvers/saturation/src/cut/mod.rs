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
mod estimate;
mod events;
pub(crate) mod lattice;
mod memo;
pub(crate) mod model;
pub(crate) mod problem;
mod progress;
pub(crate) mod reduce;
mod relax;
mod search;
mod split;
mod sweep;
#[cfg(test)]
mod tests;
mod waist;

use crate::{Answer, Deadline, Halt, Instance, Outcome, Status};
use model::{FIRST_MARGIN, Model};
use search::Search;

/// The best cut, as far as the deadline allows. `on_step` is called now and then in a long search.
///
/// A narrow model gives a true bound. If its best set has a schedule, that is the optimum; if not,
/// the model is widened and solved again.
pub(crate) fn best_cut(instance: Instance<'_>, deadline: Deadline, on_step: &mut dyn FnMut()) -> Outcome {
    let (mut best, mut bound) = (None::<Answer>, instance.value_count());
    let mut margin = FIRST_MARGIN;
    loop {
        let halt = match Model::new(instance, Some(margin), deadline) {
            Err(halt) => Some(halt),
            Ok((model, problem)) => {
                let mut search = Search::new(deadline, on_step);
                let progress = search.maximise(&problem);
                let answers = best.into_iter().chain([model.answer(&progress.best.chosen)]);
                (best, bound) = (answers.max_by_key(Answer::saturation), bound.min(progress.bound as usize));
                search.halt
            }
        };
        if halt.is_some() || best.as_ref().is_some_and(|best| best.saturation() == bound) {
            return Outcome::bounded(best, bound, Status::Halted(halt.unwrap_or(Halt::Time)));
        }
        margin = margin.saturating_mul(4);
    }
}

/// A good cut, in near-linear time.
pub(crate) fn good_cut(instance: Instance<'_>, deadline: Deadline) -> Result<Answer, Halt> {
    let (model, problem) = Model::new(instance, Some(FIRST_MARGIN), deadline)?;
    Ok(model.answer(&estimate::estimate(&problem, deadline)?))
}
