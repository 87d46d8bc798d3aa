//! Works on one part from both sides, with the linear relaxation as its guide.
//!
//! On real graphs the relaxation's optimum is nearly always the true one, but its solution lies
//! between many true ones. So while the estimate is above the best score, it *dives*: it drives a
//! copy of the values to a corner and rounds that. Once the estimate is no higher, it has the bound
//! proved. Only [`super::dual`] lowers the bound, and only a scored closed set raises the best.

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

/// Improves `progress`. Returns how far the relaxation chooses each node, from 0 to 1.
pub(super) fn relax(
    problem: &Problem,
    reach: &Reach,
    progress: &mut Progress,
    floor: i64,
    mut effort: Effort,
    deadline: Deadline,
) -> Result<Vec<f32>, Halt> {
    let lattice = Lattice::new(problem, reach, deadline)?;
    let mut descent = Descent::new(problem, &lattice);
    let mut dual = Dual::new(lattice);
    let mut charges = None;
    let scale = (problem.len() as f32 / 500.0).min(1.0).powf(0.25);
    let mut previous = f64::INFINITY;
    for round in 0..effort.rounds {
        let passes = if round == 0 { 32.0 } else { 20.0 };
        descent.run(problem, (passes * scale) as usize, 0.0, deadline)?;
        let bound = dual.bound(problem, &descent, progress.target(floor) + 1, deadline)?;
        progress.bound = progress.bound.min(bound as i64);
        let estimate = descent.estimate(problem);
        if estimate > bound + 0.5 as f64 {
            descent.calm();
        }
        let needed = |progress: &Progress| progress.target(floor) as f64 + 1.0;
        if !progress.is_settled(floor) && effort.dives > 0 && estimate >= needed(progress) - 0.05 as f64 {
            let mut diver = descent.clone();
            diver.shake(problem, round);
            diver.run(problem, (25.0 * scale) as usize, 0.1, deadline)?;
            let target = progress.target(floor);
            let charges = charges.get_or_insert_with(|| Charges::new(problem));
            progress.offer(charges.climb(problem, |node| diver.value(node), progress.bound, deadline)?);
            effort.dives -= u32::from(progress.target(floor) == target);
        }
        let gap = bound - needed(progress);
        let is_closing = (previous - bound).min(99.0 as f64).max(bound - estimate) * 2.0 as f64 > gap;
        if progress.is_settled(floor) || !(is_closing || effort.dives > 0) {
            break;
        }
        previous = bound;
    }
    Ok((0..problem.len() as u32).map(|node| descent.value(node)).collect())
}
