//! The exact mapper. `docs/spoc.md` gives the proof in full.
//!
//! Between two calls, all that matters is which images are stored and which measures are known: a
//! `state`. `call` and `moves` list what one call can add to that, recomputation included. `search`
//! goes through the states call by call, and drops those that a `bound` rules out or that another
//! state of the same `layer` dominates. It keeps only so many in each layer, and more on each pass; a
//! pass that never had to drop one for lack of room is a proof.

mod bound;
mod call;
mod layer;
mod moves;
mod search;
mod state;

use search::{Aim, Search};

use super::finish::{into_mapping, tidy};
use super::{Outcome, Plan, Sides, list, sorted};
use crate::{Call, Deadline, Depth, Halt, Optimised, Status};

/// The most memory that one table of the search may take, as [`Halt::Memory`] reports it.
const TABLE_BYTES: usize = 768 << 20;

/// How much wider each pass is than the last.
const WIDENING: usize = 6;

/// The search for fewer moves stops after this much work. It is counted in nodes visited
/// rather than in time, so that the result repeats.
const WORK_FOR_MOVES: usize = 2_000_000;

/// Finds a mapping with the fewest calls, and proves that it has. Among those it prefers fewer
/// images moved. If it is halted, it returns its best mapping, which is never worse than
/// [`list_mapper`](crate::list_mapper)'s, and a lower bound.
pub fn optimal_mapper(program: &Optimised, depth: Depth, deadline: Deadline) -> Outcome {
    let flow = &program.flow;
    let mut search = Search::new(flow, depth, deadline);
    let mut best = list::plan(flow, depth);
    let mut lower_bound = search.first_estimate().calls;

    let mut width = 1;
    let status = loop {
        if lower_bound >= best.len() {
            break Status::Optimal;
        }
        match search.pass(Aim::FewerCalls { than: best.len() }, width) {
            Ok(pass) => {
                best = pass.plan.map_or(best, |plan| tidy(flow, plan));
                lower_bound = lower_bound.max(pass.least_dropped.unwrap_or(usize::MAX).min(best.len()));
            }
            Err(halt) => break Status::Halted(halt),
        }
        width *= WIDENING;
    };
    let moves_fewest_images =
        status == Status::Optimal && move_fewer(&mut search, program, &mut best) == Ok(true);
    Outcome {
        status,
        mapping: into_mapping(flow, best, depth),
        lower_bound: Some(lower_bound),
        moves_fewest_images,
    }
}

/// Improves a plan with the fewest calls. Returns whether it now moves the fewest images.
fn move_fewer(search: &mut Search, program: &Optimised, best: &mut Plan) -> Result<bool, Halt> {
    let (least, last_work) = (search.first_estimate().moves, search.work() + WORK_FOR_MOVES);
    let mut width = WIDENING;
    while search.work() < last_work {
        let than = best.iter().map(Call::images_moved).sum();
        if than <= least {
            return Ok(true);
        }
        let pass = search.pass(Aim::FewerMoves { calls: best.len(), than, last_work }, width)?;
        pass.plan.into_iter().for_each(|plan| *best = tidy(&program.flow, plan));
        if pass.least_dropped.is_none() {
            return Ok(true);
        }
        width *= WIDENING;
    }
    Ok(false)
}

/// One word for two images in either order. Tables hash it much faster than the pair.
fn packed(sides: Sides) -> u64 {
    let [low, high] = sorted(sides).map(|image| image.map_or(0, |node| node as u64 + 1));
    high << 32 | low
}

fn check(deadline: Deadline) -> Result<(), Halt> {
    if deadline.remaining().is_some_and(|left| left.is_zero()) { Err(Halt::Time) } else { Ok(()) }
}
