//! Shrinks a problem to a kernel with the same optimum, in linear sweeps.
//!
//! **Forward.** If a node's weight is at least the cost of all its products, choosing it never
//! hurts, so some optimum chooses it as soon as its predecessors are chosen. With none it is fixed
//! in; with one it merges into that one.
//!
//! **Backward.** If a node's weight is at most zero, dropping it never hurts, so some optimum
//! chooses it only when a successor is chosen. With none it is fixed out; with one it merges.
//!
//! Both first drop the arcs that other arcs imply. Then a product loses its members that are fixed
//! in or that reach another member, goes if a member is fixed out, becomes a weight if one member
//! is left, and merges with an equal product.

use super::ancestry::WIDE_BAND;
use super::problem::Problem;
use super::sweep::{Direction, Step, sweep};

/// The first sweeps meet the most nodes, and find most of what they remove close by.
const NARROW_BAND: usize = 2;

/// The way from a kernel's solutions back to those of the problem that it came from.
#[derive(Default)]
pub(super) struct Lift {
    steps: Vec<Step>,
    /// The weight of the nodes that were fixed in.
    pub gain: i64,
}

/// Returns the kernel. Its optimum and the lift's gain add up to the problem's optimum.
pub(super) fn reduce(problem: &Problem) -> (Problem, Lift) {
    let mut lift = Lift::default();
    let slack = slack(problem, Direction::Forward);
    (lift.sweep_to_rest(problem, slack, Direction::Forward), lift)
}

/// Like [`reduce`], but with one quick sweep each way.
pub(super) fn reduce_briefly(problem: &Problem) -> (Problem, Lift) {
    let mut lift = Lift::default();
    let mirrored = lift.sweep(problem, &slack(problem, Direction::Forward), Direction::Forward, NARROW_BAND);
    (lift.sweep(&mirrored, &slack(&mirrored, Direction::Backward), Direction::Backward, NARROW_BAND), lift)
}

/// Like [`reduce`], over the closed sets that hold `node` (if `chosen`) or that do not.
pub(super) fn reduce_with(problem: &Problem, node: u32, chosen: bool) -> (Problem, Lift) {
    let mut lift = Lift::default();
    let mirrored;
    let (problem, node, direction) = if chosen {
        (problem, node as usize, Direction::Forward)
    } else {
        mirrored = lift.mirror(problem);
        (&mirrored, problem.len() - 1 - node as usize, Direction::Backward)
    };
    // The node and all that it forces are made free to move, so the sweep fixes them.
    let mut slack = slack(problem, direction);
    let mut forced = vec![false; node + 1];
    forced[node] = true;
    for node in (0..=node).rev() {
        if forced[node] {
            slack[node] = 0;
            problem.preds[node].iter().for_each(|&pred| forced[pred as usize] = true);
        }
    }
    (lift.sweep_to_rest(problem, slack, direction), lift)
}

/// Drops implied arcs and simplifies the products, but moves no node. The numbering stays.
#[cfg(feature = "ilp")]
pub(crate) fn tidy(problem: &Problem) -> Problem {
    Lift::default().sweep(problem, &vec![-1; problem.len()], Direction::Forward, WIDE_BAND).mirrored()
}

/// What a node is sure to gain by moving in the sweep's direction; it may move if that is not negative.
fn slack(problem: &Problem, direction: Direction) -> Vec<i32> {
    match direction {
        Direction::Forward => {
            problem.loads().into_iter().zip(&problem.weights).map(|(load, weight)| weight - load).collect()
        }
        Direction::Backward => problem.weights.iter().map(|weight| -weight).collect(),
    }
}

impl Lift {
    pub fn apply(&self, chosen: Vec<bool>) -> Vec<bool> {
        self.steps.iter().rev().fold(chosen, |chosen, step| step.undo(chosen))
    }

    fn mirror(&mut self, problem: &Problem) -> Problem {
        self.steps.push(Step::mirroring(problem.len() as u32));
        problem.mirrored()
    }

    /// Sweeps to and fro. It stops when a sweep removes less than a twentieth, which keeps the
    /// total linear where each sweep would free only the next iteration of a long loop.
    fn sweep_to_rest(
        &mut self,
        problem: &Problem,
        first_slack: Vec<i32>,
        mut direction: Direction,
    ) -> Problem {
        let size = |problem: &Problem| problem.len() + problem.products.items().len();
        let mut kernel = self.sweep(problem, &first_slack, direction, NARROW_BAND);
        let mut band = NARROW_BAND;
        while kernel.len() > 0 {
            direction =
                if direction == Direction::Forward { Direction::Backward } else { Direction::Forward };
            let before = size(&kernel);
            kernel = self.sweep(&kernel, &slack(&kernel, direction), direction, band);
            if before - size(&kernel) <= before / 20
                && (band == WIDE_BAND || kernel.len() <= 64 * NARROW_BAND)
            {
                return if direction == Direction::Forward { self.mirror(&kernel) } else { kernel };
            }
            band = WIDE_BAND;
        }
        kernel
    }

    fn sweep(&mut self, problem: &Problem, slack: &[i32], direction: Direction, band: usize) -> Problem {
        let (mirrored, step, gain) = sweep(problem, slack, direction, band);
        self.steps.push(step);
        self.gain += i64::from(gain);
        mirrored
    }
}
