//! Everything that one call can do with the images that it loads.
//!
//! A breadth-first search goes through the pipeline unit by unit. A *point* is the images on the
//! two sides and the measures taken so far. The sides are alike and a stage can idle, so a point is
//! dropped if an earlier one at the same unit has the same images, in either order, and its measures.

use std::iter::successors;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::{TABLE_BYTES, check, packed};
use crate::mappers::Sides;
use crate::optimise::{Flow, Kind};
use crate::{Alu, Deadline, Depth, Halt, Stage, Tap};

const TAPS: [Tap; 3] = [Tap::P0, Tap::P1, Tap::Alu];

/// A point and its entry in the index, with room for both tables to double.
const POINT_BYTES: usize = 512;

/// How a call can end.
#[derive(Clone)]
pub(super) struct Ending {
    pub sides: Sides,
    /// The measures newly taken, in rising order.
    pub measures: Vec<usize>,
    /// Its place in the exploration, which is the same each time.
    pub point: usize,
}

struct Point {
    sides: Sides,
    measures: Vec<usize>,
    parent: usize,
    action: Action,
}

#[derive(Clone, Copy)]
enum Action {
    Pocs,
    Alu(Option<usize>, [Option<Tap>; 2]),
    /// The thresholders and the measure units; also the loads, which a stage follows likewise.
    EndOfStage,
}

pub(super) struct Exploration<'a> {
    flow: &'a Flow,
    constants: &'a [usize],
    known: &'a FixedBitSet,
    deadline: Deadline,
    points: Vec<Point>,
    /// The latest point after each unit with each pair of images.
    index: HashMap<(u8, u64), usize>,
    /// For each point, the one before it with the same entry in the index.
    alike: Vec<Option<usize>>,
    /// How many points were tried.
    pub work: usize,
}

impl<'a> Exploration<'a> {
    pub fn new(flow: &'a Flow, constants: &'a [usize], known: &'a FixedBitSet, deadline: Deadline) -> Self {
        Self {
            flow,
            constants,
            known,
            deadline,
            points: Vec::new(),
            index: HashMap::default(),
            alike: Vec::new(),
            work: 0,
        }
    }

    pub fn explore(&mut self, load: Sides, depth: Depth) -> Result<(), Halt> {
        self.add(Point { sides: load, measures: Vec::new(), parent: 0, action: Action::EndOfStage })?;
        let mut start = 0;
        for unit in 0..3 * depth.get() {
            let end = self.points.len();
            for from in start..end {
                match unit % 3 {
                    0 => self.step_each_side(from, Kind::Poc)?,
                    1 => self.step_alu(from)?,
                    _ => self.step_each_side(from, Kind::Threshold)?,
                }
            }
            start = end;
        }
        Ok(())
    }

    /// The points between stages, but for those that another improves on.
    pub fn endings(&self) -> Result<Vec<Ending>, Halt> {
        let is_improved = |point: &Point| {
            let advanced = |side: usize| {
                let next = self.only_use(point.sides[side]?, &point.measures)?;
                Some([Some(next), point.sides[1 - side]])
            };
            (0..2)
                .filter_map(advanced)
                .any(|sides| self.rivals(Action::EndOfStage, sides, &point.measures).count() > 0)
                || self.rivals(Action::EndOfStage, point.sides, &point.measures).count() > 1
        };
        let mut endings = Vec::new();
        for (index, point) in self.points.iter().enumerate() {
            if index % 1024 == 1023 {
                check(self.deadline)?;
            }
            if matches!(point.action, Action::EndOfStage) && !is_improved(point) {
                endings.push(Ending { sides: point.sides, measures: point.measures.clone(), point: index });
            }
        }
        Ok(endings)
    }

    pub fn measures(&self, point: usize) -> &[usize] {
        &self.points[point].measures
    }

    /// The stages that lead to a point between stages.
    pub fn stages(&self, mut index: usize) -> Vec<Stage> {
        let (mut stages, mut stage) = (Vec::new(), Stage::default());
        while index != 0 {
            let (point, before) = (&self.points[index], &self.points[self.points[index].parent]);
            let changed =
                [0, 1].map(|side| point.sides[side].filter(|_| point.sides[side] != before.sides[side]));
            match point.action {
                Action::EndOfStage => {
                    let is_new = |image| self.due_measure(image, &before.measures).is_some();
                    let [first, second] = point.sides.map(|image| image.is_some_and(is_new));
                    stage.measure = [first, second && point.sides[0] != point.sides[1]];
                    stage.threshold = changed;
                }
                Action::Alu(node, select) => {
                    stage.select = select;
                    stage.alu = node.map(|node| {
                        let operands = &self.flow.nodes[node].operands;
                        let first = usize::from(operands.first().copied() != before.sides[0]);
                        Alu { vertex: node, sides: [first, 1 - first][..operands.len()].to_vec() }
                    });
                }
                Action::Pocs => stages.push(Stage { poc: changed, ..std::mem::take(&mut stage) }),
            }
            index = point.parent;
        }
        stages.reverse();
        stages
    }

    fn step_each_side(&mut self, from: usize, kind: Kind) -> Result<(), Halt> {
        let Point { sides, ref measures, .. } = self.points[from];
        let [firsts, seconds] = sides.map(|image| self.choices(image, kind, measures));
        for &first in &firsts {
            for &second in &seconds {
                let (sides, mut measures) = ([first, second], self.points[from].measures.clone());
                for image in sides.into_iter().flatten().filter(|_| kind == Kind::Threshold) {
                    measures.extend(self.due_measure(image, &measures));
                    measures.sort_unstable();
                }
                let action = if kind == Kind::Poc { Action::Pocs } else { Action::EndOfStage };
                self.add(Point { sides, measures, parent: from, action })?;
            }
        }
        Ok(())
    }

    /// What can leave one side's unit. An image with a single use gains nothing by waiting for it.
    fn choices(&self, image: Option<usize>, kind: Kind, measures: &[usize]) -> Vec<Option<usize>> {
        let Some(image) = image else { return vec![None] };
        let mut choices: Vec<_> = self.consumers(image, kind).map(Some).collect();
        if choices.is_empty() || self.only_use(image, measures).is_none() {
            choices.insert(0, Some(image));
        }
        choices
    }

    fn step_alu(&mut self, from: usize) -> Result<(), Halt> {
        let sides = self.points[from].sides;
        let mut nodes: Vec<usize> =
            self.constants.iter().copied().filter(|&node| self.can_run(node)).collect();
        for side in 0..2 {
            let fits = |&node: &usize| {
                let operands = &self.flow.nodes[node].operands;
                Some(operands[0]) == sides[side]
                    && operands.get(1).is_none_or(|&second| Some(second) == sides[1 - side])
            };
            nodes.extend(
                sides[side].into_iter().flat_map(|image| self.consumers(image, Kind::Alu)).filter(fits),
            );
        }
        let mut add = |node: Option<usize>, taps: [usize; 2]| {
            let sides = taps.map(|tap| [sides[0], sides[1], node][tap]);
            let action = Action::Alu(node, taps.map(|tap| Some(TAPS[tap])));
            self.add(Point { sides, measures: self.points[from].measures.clone(), parent: from, action })
        };
        [[0, 1], [0, 0], [1, 1]].into_iter().try_for_each(|taps| add(None, taps))?;
        nodes.into_iter().try_for_each(|node| {
            [[2, 1], [0, 2], [2, 2]].into_iter().try_for_each(|taps| add(Some(node), taps))
        })
    }

    fn can_run(&self, node: usize) -> bool {
        self.flow.nodes[node].wait.is_none_or(|wait| self.known[wait])
    }

    fn consumers(&self, image: usize, kind: Kind) -> impl Iterator<Item = usize> {
        let consumers = self.flow.nodes[image].consumers.iter().copied();
        consumers.filter(move |&node| self.flow.nodes[node].kind == kind && self.can_run(node))
    }

    fn is_done(&self, node: usize, measures: &[usize]) -> bool {
        self.known[node] || measures.contains(&node)
    }

    fn due_measure(&self, image: usize, measures: &[usize]) -> Option<usize> {
        self.consumers(image, Kind::Measure).find(|&node| !self.is_done(node, measures))
    }

    /// The one node that still has a use for an image that is no output.
    fn only_use(&self, image: usize, measures: &[usize]) -> Option<usize> {
        let node = &self.flow.nodes[image];
        let mut uses = node.consumers.iter().copied().filter(|&node| !self.is_done(node, measures));
        uses.next().filter(|_| uses.next().is_none() && !node.is_goal)
    }

    /// The points after the same unit with these images and at least these measures.
    fn rivals(&self, action: Action, sides: Sides, measures: &[usize]) -> impl Iterator<Item = usize> {
        let alike = successors(self.index.get(&key(action, sides)).copied(), |&point| self.alike[point]);
        alike.filter(|&other| measures.iter().all(|measure| self.points[other].measures.contains(measure)))
    }

    fn add(&mut self, point: Point) -> Result<(), Halt> {
        self.work += 1;
        if self.work.is_multiple_of(256) {
            check(self.deadline)?;
        }
        if self.points.len() * (POINT_BYTES + size_of_val(&point.measures[..])) > TABLE_BYTES {
            return Err(Halt::Memory);
        }
        if self.rivals(point.action, point.sides, &point.measures).next().is_none() {
            self.alike.push(self.index.insert(key(point.action, point.sides), self.points.len()));
            self.points.push(point);
        }
        Ok(())
    }
}

fn key(action: Action, sides: Sides) -> (u8, u64) {
    let unit = match action {
        Action::Pocs => 0,
        Action::Alu(..) => 1,
        Action::EndOfStage => 2,
    };
    (unit, packed(sides))
}
