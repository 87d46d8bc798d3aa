//! Places a piece's operations, each as early as it fits, on a pipeline with no end.

use crate::mappers::finish::leaving;
use crate::mappers::{Plan, Sides};
use crate::optimise::{Kind, Node};
use crate::{Alu, Call, Depth, Stage, Tap};

/// The points of a stage, in the order in which an image meets them.
#[derive(Clone, Copy)]
enum Slot {
    Poc,
    Alu,
    Multiplexer,
    Threshold,
    Measure,
}

const SLOTS: usize = 5;

#[derive(Default)]
pub(super) struct Piece {
    /// What each side carries after all that is placed. A side with nothing can still take a load.
    pub sides: Sides,
    load: Sides,
    stages: Vec<Stage>,
    /// The first slot, counted over all stages, at which each side's image can be used.
    ready: [usize; 2],
}

impl Piece {
    pub fn side_of(&self, image: usize) -> Option<usize> {
        self.sides.iter().position(|&carried| carried == Some(image))
    }

    pub fn unused_side(&self) -> Option<usize> {
        self.sides.iter().position(Option::is_none)
    }

    pub fn load(&mut self, image: usize, side: usize) {
        (self.load[side], self.sides[side]) = (Some(image), Some(image));
    }

    /// Puts the image of one side on the other too.
    pub fn duplicate(&mut self, from: usize) {
        let to = 1 - from;
        if self.sides[to].is_none() && self.load[from] == self.sides[from] {
            self.load[to] = self.load[from];
        } else {
            let stage = self.claim(Slot::Multiplexer, &[0, 1]);
            stage.select[to] = stage.select[from];
        }
        self.sides[to] = self.sides[from];
    }

    pub fn measure(&mut self, side: usize) {
        self.claim(Slot::Measure, &[side]).measure[side] = true;
    }

    /// Runs a node whose operands are on the sides, and leaves its image on side `to`.
    pub fn run(&mut self, index: usize, node: &Node, to: usize) {
        let is_in_place = node.operands.first().is_some_and(|&first| self.sides[to] == Some(first));
        let first_side = if is_in_place { to } else { 1 - to };
        if node.kind == Kind::Alu {
            let sides = [first_side, 1 - first_side][..node.operands.len()].to_vec();
            let stage = self.claim(Slot::Alu, &[&sides[..], &[to]].concat());
            (stage.alu, stage.select[to]) = (Some(Alu { vertex: index, sides }), Some(Tap::Alu));
        } else {
            if !is_in_place {
                self.duplicate(first_side);
            }
            match node.kind {
                Kind::Poc => self.claim(Slot::Poc, &[to]).poc[to] = Some(index),
                _ => self.claim(Slot::Threshold, &[to]).threshold[to] = Some(index),
            }
        }
        self.sides[to] = Some(index);
    }

    /// The first stage whose `slot` is free and comes after all the work on `sides`.
    fn claim(&mut self, slot: Slot, sides: &[usize]) -> &mut Stage {
        let earliest = sides.iter().map(|&side| self.ready[side]).max().unwrap_or(0);
        let mut index = earliest.saturating_sub(slot as usize).div_ceil(SLOTS);
        while matches!(slot, Slot::Alu) && self.stages.get(index).is_some_and(|stage| stage.alu.is_some()) {
            index += 1;
        }
        sides.iter().for_each(|&side| self.ready[side] = index * SLOTS + slot as usize + 1);
        self.stages.resize_with(self.stages.len().max(index + 1), Stage::default);
        &mut self.stages[index]
    }

    /// Cuts the piece into calls, each of which hands both sides to the next.
    pub fn cut(self, depth: Depth, plan: &mut Plan) {
        let mut load = self.load;
        for stages in self.stages.chunks(depth.get()) {
            let store = stages.iter().fold(load, |sides, stage| leaving(stage, sides));
            plan.push(Call { load, stages: stages.to_vec(), store });
            load = store;
        }
    }
}
