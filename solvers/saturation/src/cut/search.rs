//! Branch and bound: reduce, split, bound each part, and branch on the parts that stay open.
//!
//! Every function takes a *floor*: its caller has no use for a score at or below it. Unless the
//! search is halted, what comes back is settled, with a bound at or below the floor or its own best
//! score. Halted or not, the solution is closed and the bound is true. A *ceiling* is a bound that the
//! caller already has, so that the search can stop as soon as a solution meets it.

use super::branch::branching_node;
use super::charge::Charges;
use super::conflicts::ConflictSearch;
use super::lattice::Reach;
use super::memo::{Memo, Work};
use super::problem::{Problem, Solution};
use super::progress::Progress;
use super::reduce::{Lift, reduce, reduce_with};
use super::relax::{Effort, relax};
use super::split::{Part, split};
use super::waist::find_waist;
use crate::limit::TABLE_BYTES;
use crate::{Deadline, Halt};

/// What a node of a problem takes while the search is below it.
const BYTES_PER_NODE: usize = 128;

/// The least that a level counts for. It keeps the recursion within a 2 MiB stack.
const BYTES_PER_LEVEL: usize = TABLE_BYTES / 1000;

pub(crate) struct Search<'a> {
    deadline: Deadline,
    /// Called between steps, for the caller to do other work in a long search.
    on_step: &'a mut dyn FnMut(),
    /// The memory that the levels above hold.
    held: usize,
    memo: Memo<State>,
    pub halt: Option<Halt>,
}

/// What is known of a part, and what to do about it next.
#[derive(Clone)]
struct State {
    progress: Progress,
    next: Next,
}

#[derive(Clone, Copy, PartialEq)]
enum Next {
    Bound,
    Branch { node: u32, first: bool },
    SearchByConflicts,
}

impl<'a> Search<'a> {
    pub fn new(deadline: Deadline, on_step: &'a mut dyn FnMut()) -> Self {
        Self { deadline, on_step, held: 0, memo: Memo::new(), halt: None }
    }

    pub fn maximise(&mut self, problem: &Problem) -> Progress {
        self.solve_reduced(reduce(problem), -1, i32::MAX.into())
    }

    fn solve_reduced(&mut self, (kernel, lift): (Problem, Lift), floor: i64, ceiling: i64) -> Progress {
        let Progress { best, bound } = self.solve_kernel(kernel, floor - lift.gain, ceiling - lift.gain);
        let best = Solution { chosen: lift.apply(best.chosen), score: best.score + lift.gain };
        Progress { best, bound: bound + lift.gain }
    }

    fn solve_kernel(&mut self, kernel: Problem, floor: i64, ceiling: i64) -> Progress {
        let mut whole = Solution { chosen: vec![false; kernel.len()], score: 0 };
        if kernel.len() == 0 {
            return Progress::proved(whole);
        }
        let start = |Part { problem, nodes }: Part| {
            let state = State { progress: Progress::trivial(&problem), next: Next::Bound };
            (Work { problem, state }, nodes)
        };
        let mut parts: Vec<_> = split(kernel).into_iter().map(start).collect();
        parts.sort_by_key(|(_, nodes)| nodes.len());

        // All parts are bounded before any is searched, so that a time-out leaves none untouched.
        let mut bound: i64 = parts.iter().map(|(work, _)| work.state.progress.bound).sum();
        for may_branch in [false, true] {
            for (work, _) in &mut parts {
                let other_bounds = bound - work.state.progress.bound;
                let other_scores = whole.score - work.state.progress.best.score;
                self.work_on(work, floor - other_bounds, ceiling - other_scores, may_branch);
                bound = other_bounds + work.state.progress.bound;
                whole.score = other_scores + work.state.progress.best.score;
            }
        }
        for (work, nodes) in parts {
            for (node, chosen) in nodes.into_iter().zip(work.state.progress.best.chosen) {
                whole.chosen[node as usize] = chosen;
            }
        }
        Progress { best: whole, bound }
    }

    fn work_on(&mut self, work: &mut Work<State>, floor: i64, ceiling: i64, may_branch: bool) {
        let is_due = |State { progress, next }: &State| {
            !progress.is_settled(floor) && (may_branch || *next == Next::Bound)
        };
        if self.halt.is_none() && is_due(&work.state) {
            self.memo.recall(work);
            work.state.progress.bound = work.state.progress.bound.min(ceiling);
        }
        while self.halt.is_none() && is_due(&work.state) {
            self.halt = self.advance(work, floor).err();
            self.memo.store(work);
        }
    }

    fn advance(&mut self, Work { problem, state }: &mut Work<State>, floor: i64) -> Result<(), Halt> {
        self.keep_going()?;
        let progress = &mut state.progress;
        match state.next {
            Next::Bound => self.bound(problem, progress, floor).map(|next| state.next = next),
            Next::Branch { node, first } => self.branch(problem, progress, floor, node, first),
            Next::SearchByConflicts => self.search_by_conflicts(problem, progress, floor),
        }
    }

    fn keep_going(&mut self) -> Result<(), Halt> {
        (self.on_step)();
        self.deadline.check()
    }

    // This and `bound` have large frames, which must stay out of the recursion.
    #[inline(never)]
    fn search_by_conflicts(
        &mut self,
        problem: &Problem,
        progress: &mut Progress,
        floor: i64,
    ) -> Result<(), Halt> {
        let mut search = ConflictSearch::new(problem).expect("`bound` found that it fits");
        search.settle(progress, floor, &mut || self.keep_going())
    }

    /// Returns what to do if the part is not settled.
    #[inline(never)]
    fn bound(&mut self, problem: &Problem, progress: &mut Progress, floor: i64) -> Result<Next, Halt> {
        if problem.costs.is_empty() {
            *progress = Progress::proved(Charges::new(problem).solve(problem, |_| 0.0, self.deadline)?);
            return Ok(Next::Bound);
        }
        let waist = find_waist(problem).map(|node| Next::Branch { node, first: true });
        let effort = match (waist, self.held) {
            (Some(_), 0) => Effort::GLANCE,
            (Some(waist), _) => return Ok(waist),
            (None, 0) => Effort::ROOT,
            (None, _) => Effort::BELOW_ROOT,
        };
        let reach = Reach::new(problem);
        let likelihood = relax(problem, &reach, progress, floor, effort, self.deadline, self.on_step)?;
        if progress.is_settled(floor) {
            return Ok(Next::Bound);
        }
        // A step by conflicts is so much cheaper that it may have a somewhat weaker bound.
        if problem.costs.len() >= problem.len()
            && let Some(bound) = ConflictSearch::new(problem).map(|mut search| search.root_bound())
            && bound <= progress.bound + (progress.bound - progress.best.score) / 2
        {
            progress.bound = progress.bound.min(bound);
            return Ok(Next::SearchByConflicts);
        }
        Ok(waist.unwrap_or_else(|| {
            let node = branching_node(&reach, &likelihood, &problem.loads());
            Next::Branch { node, first: likelihood[node as usize] >= 0.5 }
        }))
    }

    fn branch(
        &mut self,
        problem: &Problem,
        progress: &mut Progress,
        floor: i64,
        node: u32,
        first: bool,
    ) -> Result<(), Halt> {
        let bytes = (problem.len() * BYTES_PER_NODE).max(BYTES_PER_LEVEL);
        if self.held + bytes > TABLE_BYTES {
            return Err(Halt::Memory);
        }
        self.held += bytes;
        let mut bound = 0;
        for chosen in [first, !first] {
            if progress.is_settled(floor) || self.halt.is_some() {
                bound = progress.bound;
                break;
            }
            let reduced = reduce_with(problem, node, chosen);
            let side = self.solve_reduced(reduced, progress.target(floor), progress.bound);
            progress.offer(side.best);
            bound = bound.max(side.bound);
        }
        self.held -= bytes;
        progress.bound = progress.bound.min(bound);
        self.halt.map_or(Ok(()), Err)
    }
}
