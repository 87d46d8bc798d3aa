//! The exact solver.

use std::time::Duration;

use crate::cut::model::Model;
use crate::cut::search::Search;
use crate::{Deadline, Halt, Instance, Outcome, Status, greedy_k};

/// How long after the deadline Greedy-k may still run, to keep the answer at or above its own.
const GRACE: Duration = Duration::from_millis(200);

/// The saturation, with a killing function that reaches it (with offsets, a last-reader map).
///
/// If the deadline passes first, the outcome holds a true upper bound and the best answer found.
/// That is at least Greedy-k's, if Greedy-k takes less than half the time given plus 0.2 s.
pub fn exact(instance: Instance<'_>, deadline: Deadline) -> Outcome {
    let halfway = deadline.remaining().map_or(Deadline::NEVER, |left| Deadline::after(left / 2));
    let run_greedy = || greedy_k(instance, deadline.extended(GRACE)).answer;
    // Greedy-k's answer never steers the search, so a proved result does not depend on the clock.
    let mut greedy = None;
    let mut on_branch = || {
        if greedy.is_none() && halfway.has_passed() {
            greedy = Some(run_greedy());
        }
    };
    let (mut answer, bound, halt) = match Model::new(instance, deadline) {
        Ok((model, problem)) => {
            let mut search = Search::new(deadline, &mut on_branch);
            let progress = search.maximise(&problem);
            (Some(model.answer(&progress.best.chosen)), progress.bound as usize, search.halt)
        }
        Err(halt) => (None, instance.value_count(), Some(halt)),
    };
    if halt.is_some() {
        let candidates = [greedy.unwrap_or_else(run_greedy), answer];
        answer = candidates.into_iter().flatten().max_by_key(|answer| answer.saturation());
    }
    Outcome::bounded(answer, bound, Status::Halted(halt.unwrap_or(Halt::Time)))
}
