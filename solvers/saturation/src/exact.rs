//! The exact solver.

use std::time::Duration;

use crate::cut::best_cut;
use crate::{Answer, Deadline, Instance, Outcome, Status, greedy_k, greedy_k_fast};

/// How long after the deadline the heuristics may still run, to keep the answer at or above theirs.
const GRACE: Duration = Duration::from_millis(200);

/// The saturation, with a killing function that reaches it (with offsets, a last-reader map).
///
/// If the deadline passes first, the outcome holds a true upper bound and the best answer found.
/// That is at least both estimates, if they take less than half the time given plus 0.2 s.
pub fn exact(instance: Instance<'_>, deadline: Deadline) -> Outcome {
    let halfway = deadline.remaining().map_or(Deadline::NEVER, |left| Deadline::after(left / 2));
    let estimate =
        || [greedy_k_fast, greedy_k].map(|heuristic| heuristic(instance, deadline.extended(GRACE)).answer);
    // The estimates never steer the search, so a proved result does not depend on the clock.
    let mut estimates = None;
    let outcome = best_cut(instance, deadline, &mut || {
        if estimates.is_none() && halfway.has_passed() {
            estimates = Some(estimate());
        }
    });
    let (Status::Halted(_), Some(bound)) = (outcome.status, outcome.upper_bound) else { return outcome };
    let answers = estimates.unwrap_or_else(estimate).into_iter().chain([outcome.answer]);
    Outcome::bounded(answers.flatten().max_by_key(Answer::saturation), bound, outcome.status)
}
