//! Solves the linear relaxation of the [`Lattice`] roughly, by coordinate descent on its dual.
//!
//! It is the proximal point method with one pass for each step. A variable is its last value, moved
//! by its reduced weight and clipped to [0, 1]. Each row in turn changes its multiplier so as to
//! undo its own violation. A few dozen passes come within a register of the optimum.
//!
//! Nothing here needs to be right: the multipliers only steer [`super::dual`], and the values only
//! the rounding and the branching.

use super::charge::scatter;
use super::lattice::Lattice;
use super::problem::Problem;
use crate::{Deadline, Halt};

/// Neighbouring arcs share nodes. Taking every seventh lets the processor overlap them.
const LANES: usize = 7;

/// How far a unit of reduced weight moves a variable in one pass.
const STRIDE: f32 = 1.3;

// A step of 0.5 undoes a violation exactly, and a pull of 1 takes a variable's new value whole.
// Steps of 0.75 make large FFT graphs diverge, so these keep well below that.
const ARC_STEP: f32 = 0.55;
const ROW_STEP: f32 = 0.6;
const PULL: f32 = 0.85;

const SHAKE: f32 = 0.3;

#[derive(Clone)]
pub(super) struct Descent {
    /// Each variable before clipping.
    raw: Vec<f32>,
    /// Each variable at the end of the last pass.
    values: Vec<f32>,
    arcs: Vec<Arc>,
    /// One for each product. Like those of the arcs, they are kept times the stride.
    multipliers: Vec<f32>,
    /// Scales every step.
    pace: f32,
}

#[derive(Clone, Copy)]
struct Arc {
    node: u32,
    forced: u32,
    multiplier: f32,
}

impl Descent {
    pub fn new(problem: &Problem, lattice: &Lattice) -> Self {
        let values = vec![0.5; lattice.forced.len()];
        let mut raw = values.clone();
        raw.iter_mut().zip(&problem.weights).for_each(|(raw, &weight)| *raw += STRIDE * weight as f32);
        let mut multipliers = Vec::with_capacity(problem.costs.len());
        for (product, (members, &cost)) in problem.products.iter().zip(&problem.costs).enumerate() {
            let join = Lattice::join(problem, product) as usize;
            let multiplier = STRIDE * cost as f32 / members.len() as f32;
            raw[join] -= STRIDE * cost as f32;
            shift_row(&mut raw, join, members, multiplier);
            multipliers.push(multiplier);
        }
        let all: Vec<_> = lattice.forced.pairs().collect();
        let arcs =
            in_lanes(all.len()).map(|arc| Arc { node: all[arc].0, forced: all[arc].1, multiplier: 0.0 });
        Self { raw, values, arcs: arcs.collect(), multipliers, pace: 1.0 }
    }

    /// How far a node is chosen, from 0 to 1.
    #[inline]
    pub fn value(&self, node: u32) -> f32 {
        self.values[node as usize]
    }

    /// The score of the present values, which tends to the relaxation's optimum.
    pub fn estimate(&self, problem: &Problem) -> f64 {
        let gains = problem
            .weights
            .iter()
            .zip(&self.values)
            .map(|(&weight, &value)| f64::from(weight as f32 * value));
        let joins = problem.costs.iter().enumerate();
        let costs = joins
            .map(|(product, &cost)| f64::from(cost as f32 * self.value(Lattice::join(problem, product))));
        gains.sum::<f64>() - costs.sum::<f64>()
    }

    pub fn product_multipliers(&self) -> impl Iterator<Item = f32> {
        self.multipliers.iter().map(|multiplier| multiplier / STRIDE)
    }

    /// Each with the number of its arc in the lattice.
    pub fn arc_multipliers(&self) -> impl Iterator<Item = (usize, f32)> {
        in_lanes(self.arcs.len()).zip(self.arcs.iter().map(|arc| arc.multiplier / STRIDE))
    }

    /// Shortens the steps. One pass for each step is fast, but on some graphs it swings ever wider.
    pub fn calm(&mut self) {
        self.pace *= 0.8;
    }

    /// Moves each node by a fixed, scattered amount, to part those that symmetry keeps level.
    pub fn shake(&mut self, problem: &Problem, seed: u32) {
        for (node, (raw, value)) in (0..problem.len() as u32).zip(self.raw.iter_mut().zip(&mut self.values)) {
            let change = SHAKE * (scatter(node, seed) - 0.5);
            *raw += change;
            *value += change;
        }
    }

    /// A `push` above zero drives the values away from one half, toward a corner.
    pub fn run(
        &mut self,
        problem: &Problem,
        passes: usize,
        push: f32,
        deadline: Deadline,
    ) -> Result<(), Halt> {
        let raw = &mut self.raw[..];
        let (arc_step, row_step) = (self.pace * ARC_STEP, self.pace * ROW_STEP);
        let pull = self.pace * PULL;
        for _ in 0..passes {
            deadline.check_pass(raw.len())?;
            for arc in &mut self.arcs {
                let (node, forced) = (raw[arc.node as usize], raw[arc.forced as usize]);
                let change = at_least(arc_step * (clip(node) - clip(forced)), -arc.multiplier);
                arc.multiplier += change;
                raw[arc.node as usize] = node - change;
                raw[arc.forced as usize] = forced + change;
            }
            let mut join = problem.len();
            for (members, multiplier) in problem.products.iter().zip(&mut self.multipliers) {
                let mut undo_violation = |members: &[u32]| {
                    let terms = (join..)
                        .zip(members)
                        .map(|(added, &member)| clip(raw[member as usize]) - clip(raw[added]));
                    let change = at_least(row_step / members.len() as f32 * terms.sum::<f32>(), -*multiplier);
                    *multiplier += change;
                    shift_row(raw, join, members, change);
                };
                // Most products are pairs, and a known length unrolls the loops.
                match members {
                    &[first, second] => undo_violation(&[first, second]),
                    _ => undo_violation(members),
                }
                join += members.len();
            }
            for (raw, value) in raw.iter_mut().zip(&mut self.values) {
                let next = clip(clip(*raw) * (1.0 + push) - push / 2.0);
                let next = *value + pull * (next - *value);
                *raw += next - *value;
                *value = next;
            }
        }
        Ok(())
    }
}

#[inline]
fn shift_row(raw: &mut [f32], join: usize, members: &[u32], change: f32) {
    for (added, &member) in (join..).zip(members) {
        raw[added] += change;
        raw[member as usize] -= change;
    }
}

fn in_lanes(count: usize) -> impl Iterator<Item = usize> {
    (0..LANES).flat_map(move |lane| (lane..count).step_by(LANES))
}

/// One instruction, where `f32::max` takes several to mind NaN.
#[inline]
fn at_least(value: f32, least: f32) -> f32 {
    if value > least { value } else { least }
}

#[inline]
fn clip(value: f32) -> f32 {
    let value = at_least(value, 0.0);
    if value < 1.0 { value } else { 1.0 }
}
