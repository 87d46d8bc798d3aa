//! Works on one part from both sides, with the linear relaxation as its guide.
//!
//! On real graphs the relaxation's optimum is nearly always the true one, but its solution lies
//! between many true ones. So while the estimate is above the best score, it *dives*: it drives a
//! copy of the values to a corner and rounds that. Only [`super::dual`] lowers the bound, and only a
//! scored closed set raises the best.

use super::charge::Charges;
use super::descent::Descent;
use super::dual::Dual;
use super::lattice::{Lattice, Reach};
use super::problem::Problem;
use super::progress::Progress;
use crate::{Deadline, Halt};

/// How hard to try before branching.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub rounds: u32,
    /// How many dives may fail to improve the best score.
    pub dives: u32,
}

impl Effort {
    pub const ROOT: Self = Self { rounds: 12, dives: 3 };
    pub const BELOW_ROOT: Self = Self { rounds: 6, dives: 1 };
    /// Just a bound, for a part that is about to be halved.
    pub const GLANCE: Self = Self { rounds: 1, dives: 0 };
}

// The passes of the descent on a part of FULL_SIZE nodes or more. Smaller parts converge sooner.
const FIRST_PASSES: f32 = 32.0;
const FURTHER_PASSES: f32 = 20.0;
const DIVE_PASSES: f32 = 25.0;
const FULL_SIZE: f32 = 500.0;

const DIVE_PUSH: f32 = 0.1;

/// Improves `progress`. Returns how far the relaxation chooses each node, from 0 to 1.
pub(super) fn relax(
    problem: &Problem,
    reach: &Reach,
    progress: &mut Progress,
    floor: i64,
    mut effort: Effort,
    deadline: Deadline,
    on_round: &mut dyn FnMut(),
) -> Result<Vec<f32>, Halt> {
    let lattice = Lattice::new(problem, reach, deadline)?;
    let mut descent = Descent::new(problem, &lattice);
    let mut dual = Dual::new(lattice);
    let mut charges = None;
    let scaled = |passes: f32| (passes * (problem.len() as f32 / FULL_SIZE).min(1.0).sqrt().sqrt()) as usize;
    let mut previous = f64::INFINITY;
    for round in 0..effort.rounds {
        descent.run(
            problem,
            scaled(if round == 0 { FIRST_PASSES } else { FURTHER_PASSES }),
            0.0,
            deadline,
        )?;
        let target = progress.target(floor);
        let bound = dual.bound(problem, &descent, target + 1, deadline);
        progress.bound = progress.bound.min(bound as i64);
        let estimate = descent.estimate(problem);
        if estimate > bound + 0.5 {
            descent.calm();
        }

        if !progress.is_settled(floor) && effort.dives > 0 && estimate >= target as f64 + 0.95 {
            let mut diver = descent.clone();
            diver.shake(problem, round);
            diver.run(problem, scaled(DIVE_PASSES), DIVE_PUSH, deadline)?;
            let charges = charges.get_or_insert_with(|| Charges::new(problem));
            progress.offer(charges.climb(problem, |node| diver.value(node), progress.bound, deadline)?);
            effort.dives -= u32::from(progress.target(floor) == target);
        }

        // Branching on values that have not converged wastes whole subtrees.
        let likely_fall = (previous - bound).max(bound - estimate);
        let is_closing = bound - 1.5 * likely_fall < (progress.target(floor) + 1) as f64;
        if progress.is_settled(floor) || !(is_closing || effort.dives > 0) {
            break;
        }
        previous = bound;
        on_round();
        deadline.check()?;
    }
    Ok((0..problem.len() as u32).map(|node| descent.value(node)).collect())
}
