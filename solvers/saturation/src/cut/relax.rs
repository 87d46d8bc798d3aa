//! The Lagrangian bound.
//!
//! Each product has a row `j + sum of m - sum of x >= 0` (see [`super::lattice`]). Adding any
//! non-negative multiple of it to the score can only raise the score of a true solution. Letting the
//! joins and meets range freely then leaves a heaviest closed set, whose weight is a bound. Weights
//! and multipliers are integers in fixed point, so no rounding enters it; floating point only steers
//! the multipliers, by subgradient steps.

use super::charge::Charges;
use super::closure::Closure;
use super::lattice::{Lattice, Reach};
use super::problem::Problem;
use super::progress::Progress;
use crate::{Deadline, Halt};

/// One unit of weight, in fixed point.
const UNIT: i64 = 1 << 10;

pub(super) struct Relaxation {
    closure: Closure,
    multipliers: Vec<i64>,
    charges: Option<Charges>,
    /// How often each node was chosen of late, from 0 to 1.
    pub likelihood: Vec<f32>,
}

impl Relaxation {
    pub fn new(problem: &Problem, reach: &Reach, deadline: Deadline) -> Result<Self, Halt> {
        let forced = Lattice::with_reach(problem, reach, deadline)?.forced;
        let mut weights: Vec<_> = problem.weights.iter().map(|&weight| i64::from(weight) * UNIT).collect();
        weights.resize(forced.len(), 0);
        for (product, cost) in problem.costs.iter().enumerate() {
            weights[Lattice::join(problem, product) as usize] = -i64::from(cost.amount) * UNIT;
        }
        Ok(Self {
            closure: Closure::new(forced, weights),
            multipliers: vec![0; problem.costs.len()],
            charges: None,
            likelihood: vec![0.5; problem.len()],
        })
    }

    /// Improves `progress` until it is settled, or the gap stops closing.
    pub fn tighten(
        &mut self,
        problem: &mut Problem,
        progress: &mut Progress,
        floor: i64,
        iterations: usize,
        deadline: Deadline,
    ) -> Result<(), Halt> {
        let mut slopes = vec![0i32; problem.costs.len()];
        let mut lowest = i64::MAX;
        let mut checkpoint = i64::MAX;
        let mut step = 0.5;
        let mut stalls = 0;
        for iteration in 0..iterations {
            self.apply_multipliers(problem);
            let value = self.closure.solve(deadline)?;
            progress.bound = progress.bound.min(value / UNIT);
            let chosen = self.closure.chosen(problem.len());
            let rate = (1.0 / (iteration + 1) as f32).max(0.1);
            for (likelihood, &chosen) in self.likelihood.iter_mut().zip(&chosen) {
                *likelihood += rate * (f32::from(chosen) - *likelihood);
            }
            progress.offer(problem.solution(chosen));
            let period = 10.0 as usize;
            if !progress.is_settled(floor) && iteration % period == 0 {
                self.round(problem, progress, deadline)?;
            }
            if progress.is_settled(floor) {
                break;
            }
            deadline.check()?;

            if value < lowest {
                (lowest, stalls) = (value, 0);
            } else {
                stalls += 1;
                if stalls == 5.0 as usize {
                    (step, stalls) = (step * 0.6, 0);
                }
            }
            let target = progress.target(floor) * UNIT;
            if iteration % period == period - 1 {
                if ((checkpoint - lowest) as f32) * 3.0 < (lowest - target - UNIT) as f32 {
                    break;
                }
                checkpoint = lowest;
            }
            let norm = self.measure_slopes(problem, &mut slopes);
            if norm == 0 {
                break;
            }
            let length = step * ((value - target) as f32 / UNIT as f32 - 0.0) / norm as f32;
            for (cost, &slope) in problem.costs.iter_mut().zip(&slopes) {
                cost.multiplier = (cost.multiplier - length * slope as f32).clamp(0.0, cost.amount as f32);
            }
        }
        Ok(())
    }

    fn apply_multipliers(&mut self, problem: &Problem) {
        for (product, (cost, applied)) in problem.costs.iter().zip(&mut self.multipliers).enumerate() {
            let change = (cost.multiplier * UNIT as f32) as i64 - *applied;
            if change != 0 {
                *applied += change;
                for (auxiliary, &member) in
                    (Lattice::join(problem, product)..).zip(&problem.products[product])
                {
                    self.closure.add_weight(auxiliary, change);
                    self.closure.add_weight(member, -change);
                }
            }
        }
    }

    /// Each row's value in the last closed set, or 0 where the multiplier cannot follow it.
    /// Returns the sum of their squares.
    fn measure_slopes(&self, problem: &Problem, slopes: &mut [i32]) -> i64 {
        let holds = |node: u32| i32::from(self.closure.holds(node));
        let mut norm = 0;
        for (product, (cost, slope)) in problem.costs.iter().zip(slopes).enumerate() {
            let terms = (Lattice::join(problem, product)..).zip(&problem.products[product]);
            let row: i32 = terms.map(|(auxiliary, &member)| holds(auxiliary) - holds(member)).sum();
            let is_blocked =
                if row > 0 { cost.multiplier <= 0.0 } else { cost.multiplier >= cost.amount as f32 };
            *slope = if is_blocked { 0 } else { row };
            norm += i64::from(*slope).pow(2);
        }
        norm
    }

    /// Charges each product to its least likely member, then to one that the result leaves out,
    /// for as long as that helps.
    fn round(&mut self, problem: &Problem, progress: &mut Progress, deadline: Deadline) -> Result<(), Halt> {
        let charges = self.charges.get_or_insert_with(|| Charges::new(problem));
        let likelihood = |node: u32| self.likelihood[node as usize];
        let mut solution = charges.solve(problem, likelihood, deadline)?;
        loop {
            if solution.score >= progress.bound {
                progress.offer(solution);
                return Ok(());
            }
            let likely = |node: u32| likelihood(node) + 2.0 * f32::from(solution.chosen[node as usize]);
            let next = charges.solve(problem, likely, deadline)?;
            if next.score <= solution.score {
                progress.offer(solution);
                return Ok(());
            }
            solution = next;
        }
    }
}
