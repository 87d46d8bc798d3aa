//! What is known of a problem's optimum so far.

use super::problem::{Problem, Solution};

/// The best solution found, and a bound on all solutions.
#[derive(Clone, Debug)]
pub(crate) struct Progress {
    pub best: Solution,
    pub bound: i64,
}

impl Progress {
    /// What takes no work: the empty set, and every gain with no loss.
    pub fn trivial(problem: &Problem) -> Self {
        let bound = problem.weights.iter().map(|&weight| i64::from(weight.max(0))).sum();
        Self { best: Solution { chosen: vec![false; problem.len()], score: 0 }, bound }
    }

    pub fn proved(best: Solution) -> Self {
        Self { bound: best.score, best }
    }

    /// The score to beat, for a caller who has no use for one of `floor` or less.
    pub fn target(&self, floor: i64) -> i64 {
        self.best.score.max(floor)
    }

    pub fn is_settled(&self, floor: i64) -> bool {
        self.bound <= self.target(floor)
    }

    /// Keeps a solution if it is better. Returns whether it was.
    pub fn offer(&mut self, solution: Solution) -> bool {
        let is_better = solution.score > self.best.score;
        if is_better {
            self.best = solution;
        }
        is_better
    }
}
