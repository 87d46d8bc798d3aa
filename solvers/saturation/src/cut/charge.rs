//! Finds solutions by charging each product's cost to one of its members.
//!
//! That never costs less than the product does, and it leaves a heaviest closed set to find. It is
//! the published step from a killing function to its saturating values.

use super::closure::Closure;
use super::problem::{Problem, Solution};
use crate::{Deadline, Halt};

const IDLE_TRIES: u32 = 2;

pub(super) struct Charges {
    closure: Closure,
    payers: Vec<Option<u32>>,
}

impl Charges {
    pub fn new(problem: &Problem) -> Self {
        let mut closure = Closure::new(problem.preds.clone());
        (0..).zip(&problem.weights).for_each(|(node, &weight)| closure.add_weight(node, weight.into()));
        Self { closure, payers: vec![None; problem.costs.len()] }
    }

    /// The best solution when each product's least `likely` member pays for it.
    pub fn solve(
        &mut self,
        problem: &Problem,
        likely: impl Fn(u32) -> f32,
        deadline: Deadline,
    ) -> Result<Solution, Halt> {
        for ((members, &cost), payer) in problem.products.iter().zip(&problem.costs).zip(&mut self.payers) {
            let next = members.iter().rev().copied().min_by(|&a, &b| likely(a).total_cmp(&likely(b)));
            payer.iter().for_each(|&old| self.closure.add_weight(old, cost.into()));
            next.iter().for_each(|&new| self.closure.add_weight(new, (-cost).into()));
            *payer = next;
        }
        Ok(problem.solution(self.closure.heaviest(deadline)?))
    }

    /// Like [`Charges::solve`], and then charges each product to a member that the solution leaves
    /// out, which can only help. It stops at `enough`, or when a few tries bring nothing.
    pub fn climb(
        &mut self,
        problem: &Problem,
        likely: impl Fn(u32) -> f32,
        enough: i64,
        deadline: Deadline,
    ) -> Result<Solution, Halt> {
        let mut solution = self.solve(problem, likely, deadline)?;
        let (mut step, mut idle) = (0, 0);
        while solution.score < enough && idle < IDLE_TRIES {
            step += 1;
            let likely = |node: u32| f32::from(solution.chosen[node as usize]) + scatter(node, step) / 2.0;
            let next = self.solve(problem, likely, deadline)?;
            idle = if next.score > solution.score { 0 } else { idle + 1 };
            solution = next;
        }
        Ok(solution)
    }
}

/// A fixed number in [0, 1] that looks unrelated to its neighbours.
pub(super) fn scatter(node: u32, seed: u32) -> f32 {
    let mixed = (node ^ seed << 20).wrapping_mul(0x9e37_79b9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) as f32 / u32::MAX as f32
}
