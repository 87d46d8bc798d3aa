//! One pass over the states, call by call, keeping at most a given number in each layer.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::bound::{Estimate, Estimator};
use super::call::{Ending, Exploration};
use super::layer::{Layer, Move, Reached, SLACK};
use super::state::State;
use super::{TABLE_BYTES, check};
use crate::mappers::{Plan, Sides};
use crate::optimise::{Flow, Kind};
use crate::{Call, Deadline, Depth, Halt};

/// The remembered endings are forgotten when they take about this much.
const MEMO_BYTES: usize = 128 << 20;

/// What a pass looks for.
#[derive(Clone, Copy)]
pub(super) enum Aim {
    FewerCalls { than: usize },
    FewerMoves { calls: usize, than: usize },
}

pub(super) struct Pass {
    /// The best plan found that meets the aim.
    pub plan: Option<Plan>,
    /// No plan that the pass missed for lack of room makes fewer calls. `None` if it missed none.
    pub least_dropped: Option<usize>,
}

pub(super) struct Search<'a> {
    flow: &'a Flow,
    depth: Depth,
    deadline: Deadline,
    constants: Vec<usize>,
    /// The nodes that are no images.
    scalars: FixedBitSet,
    /// The endings of each pair of loads, under each set of known scalars.
    memo: HashMap<FixedBitSet, HashMap<Sides, Rc<[Ending]>>>,
    memo_bytes: usize,
    estimator: Estimator,
    funnel: Vec<usize>,
    work: usize,
}

impl<'a> Search<'a> {
    pub fn new(flow: &'a Flow, depth: Depth, deadline: Deadline) -> Self {
        let all = 0..flow.nodes.len();
        let mut scalars = FixedBitSet::with_capacity(all.len());
        scalars.extend(all.clone().filter(|&node| !flow.nodes[node].kind.is_image()));
        let is_constant =
            |&node: &usize| flow.nodes[node].kind == Kind::Alu && flow.nodes[node].operands.is_empty();
        let (constants, memo, estimator) =
            (all.filter(is_constant).collect(), HashMap::default(), Estimator::default());
        Self {
            flow,
            depth,
            deadline,
            constants,
            scalars,
            memo,
            memo_bytes: 0,
            estimator,
            funnel: Vec::new(),
            work: 0,
        }
    }

    pub fn first_estimate(&mut self) -> Estimate {
        self.estimator.estimate(self.flow, &State::initial(self.flow), self.depth)
    }

    /// A count of the work done, which is the same on every run.
    pub fn work(&self) -> usize {
        self.work
    }

    pub fn pass(&mut self, aim: Aim, width: usize) -> Result<Pass, Halt> {
        // For each place in a layer: its states, the offers that it remembers, and two sets in each.
        let state_bytes = size_of::<Reached>() + self.flow.nodes.len() / 4 + 128;
        if width.max(128) * SLACK * 3 * state_bytes > TABLE_BYTES {
            return Err(Halt::Memory);
        }
        let mut states = vec![(State::initial(self.flow), 0)];
        let mut trail: Vec<Vec<Move>> = Vec::new();
        let mut least_dropped = None;
        while !states.is_empty() {
            let calls = trail.len() + 1;
            let mut layer = Layer::new(width);
            for (parent, (state, moved)) in states.iter().enumerate() {
                self.expand(aim, calls, (parent, state, *moved), &mut layer)?;
            }
            layer.thin(self.deadline)?;
            least_dropped =
                least_dropped.into_iter().chain(layer.least_dropped.map(|left| calls + left)).min();
            trail.push(layer.states.iter().map(|reached| reached.by).collect());
            let finished = layer.states.iter().enumerate().filter(|(_, reached)| reached.estimate.calls == 0);
            if let Some((place, _)) = finished.min_by_key(|(_, reached)| reached.moved) {
                return Ok(Pass { plan: Some(self.retrace(&trail, place)?), least_dropped });
            }
            states = layer.states.into_iter().map(|reached| (reached.state, reached.moved)).collect();
        }
        Ok(Pass { plan: None, least_dropped })
    }

    /// Offers the layer each state that one more call, the `calls`th, can reach.
    fn expand(
        &mut self,
        aim: Aim,
        calls: usize,
        from: (usize, &State, usize),
        layer: &mut Layer,
    ) -> Result<(), Halt> {
        let (parent, state, moved_before) = from;
        let counts_moves = matches!(aim, Aim::FewerMoves { .. });
        let known = &state.has & &self.scalars;
        // Unless moves count, a side loses nothing by carrying an image.
        let mut images: Vec<Option<usize>> = state.loadable.iter().copied().map(Some).collect();
        images.extend((counts_moves || images.is_empty()).then_some(None));
        let mut has = state.has.clone();
        for load in
            (0..images.len()).flat_map(|first| (first..images.len()).map(move |second| [first, second]))
        {
            let load = load.map(|place| images[place]);
            check(self.deadline)?;
            for ending in self.endings(&known, load)?.iter() {
                let [first, second] = ending.sides.map(|image| image.filter(|&image| !state.covers[image]));
                let second = second.filter(|_| second != first);
                let stores = [[first, second], [first, None], [None, second], [None, None]];
                for &store in &stores[..if counts_moves { 4 } else { 1 }] {
                    let moves = load.iter().chain(&store).flatten().count();
                    let moved = if counts_moves { moved_before + moves } else { 0 };
                    has.clone_from(&state.has);
                    has.extend(store.iter().flatten().chain(&ending.measures).copied());
                    self.work += 1;
                    if has != state.has && layer.is_new(&has, moved) {
                        let by = Move { parent, load, point: ending.point, store };
                        self.offer(aim, calls, has.clone(), (moved, by), layer)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn offer(
        &mut self,
        aim: Aim,
        calls: usize,
        has: FixedBitSet,
        (moved, by): (usize, Move),
        layer: &mut Layer,
    ) -> Result<(), Halt> {
        let before = self.work;
        self.work += self.flow.nodes.len();
        if before >> 14 != self.work >> 14 {
            check(self.deadline)?;
        }
        let state = State::new(self.flow, has, &mut self.funnel);
        let estimate = self.estimator.estimate(self.flow, &state, self.depth);
        let can_meet_aim = match aim {
            Aim::FewerCalls { than } => calls + estimate.calls < than,
            Aim::FewerMoves { calls: most, than } => {
                calls + estimate.calls <= most && moved + estimate.moves < than
            }
        };
        if can_meet_aim { layer.push(Reached { state, estimate, moved, by }, self.deadline) } else { Ok(()) }
    }

    fn endings(&mut self, known: &FixedBitSet, load: Sides) -> Result<Rc<[Ending]>, Halt> {
        if let Some(endings) = self.memo.get(known).and_then(|by_load| by_load.get(&load)) {
            return Ok(Rc::clone(endings));
        }
        let mut exploration = Exploration::new(self.flow, &self.constants, known, self.deadline);
        exploration.explore(load, self.depth)?;
        let endings: Rc<[Ending]> = exploration.endings().into();
        self.work += exploration.work;
        let measures: usize = endings.iter().map(|ending| size_of_val(&ending.measures[..])).sum();
        self.memo_bytes += size_of_val(&*endings) + measures + known.len() / 8 + 128;
        if self.memo_bytes > MEMO_BYTES {
            (self.memo, self.memo_bytes) = (HashMap::default(), 0);
        }
        self.memo.entry(known.clone()).or_default().insert(load, Rc::clone(&endings));
        Ok(endings)
    }

    /// The calls that lead to a state of the last layer.
    fn retrace(&mut self, trail: &[Vec<Move>], mut place: usize) -> Result<Plan, Halt> {
        let mut moves = Vec::new();
        for layer in trail.iter().rev() {
            moves.push(layer[place]);
            place = layer[place].parent;
        }
        let (mut state, mut plan) = (State::initial(self.flow), Plan::new());
        for Move { load, point, store, .. } in moves.into_iter().rev() {
            let known = &state.has & &self.scalars;
            let mut exploration = Exploration::new(self.flow, &self.constants, &known, self.deadline);
            exploration.explore(load, self.depth)?;
            plan.push(Call { load, stages: exploration.stages(point), store });
            state.has.extend(store.iter().flatten().chain(exploration.measures(point)).copied());
            state = State::new(self.flow, state.has, &mut self.funnel);
        }
        Ok(plan)
    }
}
