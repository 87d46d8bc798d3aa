//! Finds solutions by charging each product's cost to one of its members.
//!
//! That never costs less than the product does, and it leaves a heaviest closed set to find. It is
//! the seed's step from a killing function to its saturating values.

use super::closure::Closure;
use super::problem::{Problem, Solution};
use crate::{Deadline, Halt};

pub(super) struct Charges {
    closure: Closure,
    payers: Vec<Option<u32>>,
}

impl Charges {
    pub fn new(problem: &Problem) -> Self {
        let weights = problem.weights.iter().map(|&weight| weight.into()).collect();
        Self {
            closure: Closure::new(problem.preds.clone(), weights),
            payers: vec![None; problem.costs.len()],
        }
    }

    /// The best solution when each product's least `likely` member pays for it.
    pub fn solve(
        &mut self,
        problem: &Problem,
        likely: impl Fn(u32) -> f32,
        deadline: Deadline,
    ) -> Result<Solution, Halt> {
        for ((members, cost), payer) in problem.products.iter().zip(&problem.costs).zip(&mut self.payers) {
            let next = members.iter().rev().copied().min_by(|&a, &b| likely(a).total_cmp(&likely(b)));
            payer.iter().for_each(|&old| self.closure.add_weight(old, cost.amount.into()));
            next.iter().for_each(|&new| self.closure.add_weight(new, (-cost.amount).into()));
            *payer = next;
        }
        self.closure.solve(deadline)?;
        Ok(problem.solution(self.closure.chosen(problem.len())))
    }
}
