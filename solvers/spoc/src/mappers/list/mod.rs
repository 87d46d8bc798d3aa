//! The baseline: list scheduling in the manner of PIPS.
//!
//! It grows one *piece* at a time, ignoring the depth. A piece loads at most two images, never has
//! more than two alive, and uses no measure that it takes. When nothing more fits, the piece is cut
//! into calls. Pieces are never merged, and nothing is computed twice.

mod agenda;
mod piece;

use agenda::{Agenda, Class};
use piece::Piece;

use super::finish::{into_mapping, tidy};
use super::{Outcome, Plan};
use crate::optimise::{Flow, Kind};
use crate::{Depth, Optimised, Status};

/// Maps a program greedily, in time close to linear in its size.
pub fn list_mapper(program: &Optimised, depth: Depth) -> Outcome {
    let mapping = into_mapping(&program.flow, plan(&program.flow, depth), depth);
    Outcome { status: Status::Heuristic, mapping, lower_bound: None, moves_fewest_images: false }
}

pub(super) fn plan(flow: &Flow, depth: Depth) -> Plan {
    let mut scheduler = Scheduler {
        flow,
        agenda: Agenda::new(flow),
        piece: Piece::default(),
        is_stored: flow.nodes.iter().map(|node| !node.kind.is_streamed()).collect(),
        uses_left: flow.nodes.iter().map(|node| node.consumers.len() + usize::from(node.is_goal)).collect(),
        latest_side: 0,
    };
    let mut plan = Plan::new();
    loop {
        let done: Vec<usize> = std::iter::from_fn(|| scheduler.schedule_next()).collect();
        if done.is_empty() {
            return tidy(flow, plan);
        }
        done.iter().for_each(|&node| scheduler.is_stored[node] = true);
        scheduler.agenda.end_piece(done);
        std::mem::take(&mut scheduler.piece).cut(depth, &mut plan);
    }
}

/// What a piece gives up when a new image takes a side, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loss {
    /// An operand at its last use, or an image that the other side carries too.
    Nothing,
    /// Another image with no use left.
    Spent,
    /// The chance to load a second image.
    UnusedSide,
    /// An operand that a later piece must load again.
    StoredOperand,
    /// Another image that a later piece must load again.
    StoredBystander,
}

struct Scheduler<'a> {
    flow: &'a Flow,
    agenda: Agenda<'a>,
    piece: Piece,
    is_stored: Vec<bool>,
    /// For each image, its consumers that have not run, and one more if it is an output.
    uses_left: Vec<usize>,
    /// The side of the image just produced.
    latest_side: usize,
}

impl Scheduler<'_> {
    fn schedule_next(&mut self) -> Option<usize> {
        if self.piece.sides == [None; 2]
            && let Some(&first) = self.flow.nodes[self.agenda.starting(false)?].operands.first()
        {
            self.piece.load(first, 0);
        }
        let index = self.choose()?;
        let node = &self.flow.nodes[index];
        for &operand in &node.operands {
            if let (None, Some(side)) = (self.piece.side_of(operand), self.piece.unused_side()) {
                self.piece.load(operand, side);
            }
        }
        if node.kind == Kind::Measure {
            self.piece.measure(self.piece.side_of(node.operands[0])?);
        } else {
            self.latest_side = self.side_for(index)?;
            if let [first, second] = node.operands[..]
                && first == second
                && self.piece.sides[0] != self.piece.sides[1]
            {
                self.piece.duplicate(self.piece.side_of(first)?);
            }
            self.piece.run(index, node, self.latest_side);
        }
        let distinct = if node.operands.first() == node.operands.get(1) { 1 } else { 2 };
        node.operands.iter().take(distinct).for_each(|&operand| self.uses_left[operand] -= 1);
        self.agenda.complete(index);
        Some(index)
    }

    /// Measures, then whatever gives up least, then binary operations, then work on the image just
    /// produced. Only the unused side goes by program order, to a carried image or to a new one.
    fn choose(&self) -> Option<usize> {
        let [latest, other] = [self.latest_side, 1 - self.latest_side].map(|side| self.piece.sides[side]);
        let has_unused_side = self.piece.unused_side().is_some();
        let carried = latest.or(other);
        let on_both = match has_unused_side {
            true => carried.and_then(|image| self.agenda.joining(image)),
            false => self.agenda.on(latest, other),
        };
        let on_one = [latest, other]
            .into_iter()
            .flatten()
            .flat_map(|image| [self.agenda.on(Some(image), None), self.agenda.on(Some(image), Some(image))]);
        let fresh = self.agenda.starting(carried.is_some()).filter(|_| has_unused_side);
        let candidates = [on_both].into_iter().chain(on_one).chain([self.agenda.on(None, None)]).flatten();
        let best = candidates
            .filter_map(|(class, index)| Some((self.least_loss(index)?, class, index)))
            .min_by_key(|&(loss, class, _)| (class != Class::Measure, loss.max(Loss::Spent), class));
        match best {
            Some((Loss::UnusedSide, class, index)) if class > Class::Binary => {
                fresh.into_iter().chain([index]).min()
            }
            _ => best.map(|(.., index)| index).or(fresh),
        }
    }

    /// What running the node gives up, or `None` if it does not fit the piece.
    fn least_loss(&self, index: usize) -> Option<Loss> {
        let node = &self.flow.nodes[index];
        let losses = [0, 1].map(|side| self.loss(side, index));
        match node.operands[..] {
            _ if node.kind == Kind::Measure => Some(Loss::Nothing),
            // Both sides must carry the operand, so any other image is lost.
            [first, second] if first == second => {
                match self.piece.sides.iter().position(|&image| image != Some(first)) {
                    Some(side) => losses[side],
                    None => Some(Loss::Nothing),
                }
            }
            _ => losses.into_iter().flatten().min(),
        }
    }

    /// The side whose image is least missed if the node's own replaces it.
    fn side_for(&self, index: usize) -> Option<usize> {
        (0..2).filter_map(|side| Some((self.loss(side, index)?, side))).min().map(|(_, side)| side)
    }

    /// `None` if the side's image is still needed after the node, and cannot be had again.
    fn loss(&self, side: usize, index: usize) -> Option<Loss> {
        let Some(image) = self.piece.sides[side] else { return Some(Loss::UnusedSide) };
        let is_operand = self.flow.nodes[index].operands.contains(&image);
        match self.uses_left[image] - usize::from(is_operand) {
            0 if is_operand => Some(Loss::Nothing),
            0 => Some(Loss::Spent),
            _ if self.piece.sides[1 - side] == Some(image) => Some(Loss::Nothing),
            _ if !self.is_stored[image] => None,
            _ if is_operand => Some(Loss::StoredOperand),
            _ => Some(Loss::StoredBystander),
        }
    }
}
