//! Branch and bound: reduce, split, bound each part, and branch on the parts that stay open.
//!
//! Every function takes a *floor*: its caller has no use for a score at or below it. Unless the
//! search is halted, what comes back is settled, with a bound at or below the floor or its own best
//! score. Halted or not, the solution is closed and the bound is true.

use super::branch::branching_node;
use super::charge::Charges;
use super::lattice::Reach;
use super::problem::{Problem, Solution};
use super::progress::Progress;
use super::reduce::{Lift, reduce, reduce_with};
use super::relax::Relaxation;
use super::split::{Part, split};
use crate::limit::TABLE_BYTES;
use crate::{Deadline, Halt};

/// What a node of a problem takes while the search is below it.
const BYTES_PER_NODE: usize = 128;

/// The least that a level counts for. It keeps the recursion within a 2 MiB stack.
const BYTES_PER_LEVEL: usize = TABLE_BYTES / 1000;

pub(crate) struct Search<'a> {
    deadline: Deadline,
    /// Called before each branching, for the caller to do other work in a long search.
    on_branch: &'a mut dyn FnMut(),
    /// The memory that the levels above hold.
    held: usize,
    pub halt: Option<Halt>,
}

/// A part of a kernel, and the branching that is left to do on it.
struct Open {
    part: Part,
    progress: Progress,
    /// A node, and whether to try it chosen first.
    branch: Option<(u32, bool)>,
}

impl<'a> Search<'a> {
    pub fn new(deadline: Deadline, on_branch: &'a mut dyn FnMut()) -> Self {
        Self { deadline, on_branch, held: 0, halt: None }
    }

    pub fn maximise(&mut self, problem: &Problem) -> Progress {
        self.solve_reduced(reduce(problem), -1)
    }

    fn solve_reduced(&mut self, (kernel, lift): (Problem, Lift), floor: i64) -> Progress {
        let Progress { best, bound } = self.solve_kernel(kernel, floor - lift.gain);
        let best = Solution { chosen: lift.apply(best.chosen), score: best.score + lift.gain };
        Progress { best, bound: bound + lift.gain }
    }

    fn solve_kernel(&mut self, kernel: Problem, floor: i64) -> Progress {
        let mut whole = Solution { chosen: vec![false; kernel.len()], score: 0 };
        if kernel.len() == 0 {
            return Progress::proved(whole);
        }
        let open = |part: Part| Open { progress: Progress::trivial(&part.problem), part, branch: None };
        let mut parts: Vec<_> = split(kernel).into_iter().map(open).collect();
        parts.sort_by_key(|open| open.part.nodes.len());

        // All parts are bounded before any is searched, so that a time-out leaves none untouched.
        let mut bound: i64 = parts.iter().map(|open| open.progress.bound).sum();
        for stage in [Self::bound, Self::branch] {
            for open in &mut parts {
                let others = bound - open.progress.bound;
                if !open.progress.is_settled(floor - others) && self.halt.is_none() {
                    self.halt = stage(self, open, floor - others).err();
                }
                bound = others + open.progress.bound;
            }
        }
        for Open { part, progress, .. } in parts {
            whole.score += progress.best.score;
            for (node, chosen) in part.nodes.into_iter().zip(progress.best.chosen) {
                whole.chosen[node as usize] = chosen;
            }
        }
        Progress { best: whole, bound }
    }

    fn bound(&mut self, open: &mut Open, floor: i64) -> Result<(), Halt> {
        let Open { part: Part { problem, .. }, progress, branch } = open;
        if problem.costs.is_empty() {
            *progress = Progress::proved(Charges::new(problem).solve(problem, |_| 0.0, self.deadline)?);
            return Ok(());
        }
        let reach = Reach::new(problem);
        let mut relaxation = Relaxation::new(problem, &reach, self.deadline)?;
        let iterations = if self.held == 0 { 200.0 } else { 40.0 } as usize;
        relaxation.tighten(problem, progress, floor, iterations, self.deadline)?;
        if !progress.is_settled(floor) {
            let node = branching_node(&reach, &relaxation.likelihood, &problem.loads());
            *branch = Some((node, relaxation.likelihood[node as usize] >= 0.5));
        }
        Ok(())
    }

    fn branch(&mut self, open: &mut Open, floor: i64) -> Result<(), Halt> {
        let Open { part: Part { problem, .. }, progress, branch: Some((node, first)) } = open else {
            return Ok(());
        };
        (self.on_branch)();
        self.deadline.check()?;
        let bytes = (problem.len() * BYTES_PER_NODE).max(BYTES_PER_LEVEL);
        if self.held + bytes > TABLE_BYTES {
            return Err(Halt::Memory);
        }
        self.held += bytes;
        let mut bound = 0;
        for chosen in [*first, !*first] {
            if progress.is_settled(floor) || self.halt.is_some() {
                bound = progress.bound;
                break;
            }
            let side = self.solve_reduced(reduce_with(problem, *node, chosen), progress.target(floor));
            progress.offer(side.best);
            bound = bound.max(side.bound);
        }
        self.held -= bytes;
        progress.bound = progress.bound.min(bound);
        self.halt.map_or(Ok(()), Err)
    }
}
