//! The Lagrangian bound, in exact arithmetic.
//!
//! Each product has a row `j + sum of m - sum of x >= 0` (see [`super::lattice`]). Adding any
//! multiple of it that is not negative can only raise the score of a true solution. Letting the joins
//! and meets range freely then leaves a heaviest closed set, whose weight is a bound. The multipliers
//! are first rounded to fixed point, so the bound is true whatever floating point made of them.

use super::closure::Closure;
use super::descent::Descent;
use super::lattice::Lattice;
use super::problem::Problem;
use crate::Deadline;

/// One register, in fixed point.
const UNIT: i64 = 1 << 16;

/// The flow is a bound at any stage, and on a long graph its last rounds gain almost nothing.
const FLOW_ROUNDS: usize = 16;

pub(super) struct Dual(Closure);

impl Dual {
    pub fn new(lattice: Lattice) -> Self {
        Self(Closure::new(lattice.forced))
    }

    /// The bound under the descent's multipliers, in registers and a fraction. It may stop short
    /// once it is below `enough`.
    pub fn bound(&mut self, problem: &Problem, descent: &Descent, enough: i64, deadline: Deadline) -> f64 {
        // Nothing is gained past the total weight, and the cap keeps every sum far from overflow.
        let fixed = |multiplier: f32| ((multiplier * UNIT as f32 + 0.5) as i64).clamp(0, UNIT << 20);
        let closure = &mut self.0;
        closure.clear();
        (0..)
            .zip(&problem.weights)
            .for_each(|(node, &weight)| closure.add_weight(node, i64::from(weight) * UNIT));
        for (product, multiplier) in descent.product_multipliers().map(fixed).enumerate() {
            let join = Lattice::join(problem, product);
            closure.add_weight(join, -i64::from(problem.costs[product]) * UNIT);
            for (added, &member) in (join..).zip(&problem.products[product]) {
                closure.add_weight(added, multiplier);
                closure.add_weight(member, -multiplier);
            }
        }
        // The multipliers of the arcs are nearly the flow already.
        closure.start_from(descent.arc_multipliers().map(|(arc, multiplier)| (arc, fixed(multiplier))));
        for _ in 0..FLOW_ROUNDS {
            if closure.bound() < enough * UNIT
                || deadline.check_pass(problem.len()).is_err()
                || !closure.push_flow()
            {
                break;
            }
        }
        closure.bound() as f64 / UNIT as f64
    }
}
