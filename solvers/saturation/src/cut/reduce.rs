//! Shrinks a problem to a kernel with the same optimum, in linear sweeps.
//!
//! **Forward.** If a node's weight is at least the cost of all its products, choosing it never
//! hurts, so some optimum chooses it as soon as its predecessors are chosen. With none it is fixed
//! in; with one it merges into that one.
//!
//! **Backward.** If a node's weight is at most zero, dropping it never hurts, so some optimum
//! chooses it only when a successor is chosen. With none it is fixed out; with one it merges.
//!
//! Both first drop the arcs that other arcs imply. Then a product loses its members that are fixed
//! in or that reach another member, goes if a member is fixed out, becomes a weight if one member
//! is left, and merges with an equal product.
//!
//! A sweep returns its result mirrored, with the arcs and the numbering reversed, so that one
//! routine runs in both directions.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::ancestry::{Ancestry, WIDE_BAND, sort_falling};
use super::problem::Problem;
use crate::lists::Lists;

/// The first sweeps meet the most nodes, and find most of what they remove close by.
const NARROW_BAND: usize = 4;

/// The group of the nodes that a sweep has fixed.
const FIXED: u32 = 0;

/// The way from a kernel's solutions back to those of the problem that it came from.
#[derive(Default)]
pub(super) struct Lift {
    steps: Vec<Step>,
    /// The weight of the nodes that were fixed in.
    pub gain: i64,
}

struct Step {
    /// The group of each node before the sweep.
    groups: Vec<u32>,
    /// The node that each group became; one past the last if it was fixed.
    nodes: Vec<u32>,
    direction: Direction,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forward,
    Backward,
}

/// Returns the kernel. Its optimum and the lift's gain add up to the problem's optimum.
pub(super) fn reduce(problem: &Problem) -> (Problem, Lift) {
    let mut lift = Lift::default();
    let slack = slack(problem, Direction::Forward);
    (lift.sweep_to_rest(problem, slack, Direction::Forward), lift)
}

/// Like [`reduce`], but with one quick sweep each way.
pub(super) fn reduce_briefly(problem: &Problem) -> (Problem, Lift) {
    let mut lift = Lift::default();
    let mirrored = lift.sweep(problem, &slack(problem, Direction::Forward), Direction::Forward, NARROW_BAND);
    (lift.sweep(&mirrored, &slack(&mirrored, Direction::Backward), Direction::Backward, NARROW_BAND), lift)
}

/// Like [`reduce`], over the closed sets that hold `node` (if `chosen`) or that do not.
pub(super) fn reduce_with(problem: &Problem, node: u32, chosen: bool) -> (Problem, Lift) {
    let mut lift = Lift::default();
    let mirrored;
    let (problem, node, direction) = if chosen {
        (problem, node as usize, Direction::Forward)
    } else {
        mirrored = lift.mirror(problem);
        (&mirrored, problem.len() - 1 - node as usize, Direction::Backward)
    };
    // The node and all that it forces are made free to move, so the sweep fixes them.
    let mut slack = slack(problem, direction);
    let mut forced = vec![false; node + 1];
    forced[node] = true;
    for node in (0..=node).rev() {
        if forced[node] {
            slack[node] = 0;
            problem.preds[node].iter().for_each(|&pred| forced[pred as usize] = true);
        }
    }
    (lift.sweep_to_rest(problem, slack, direction), lift)
}

/// Drops implied arcs and simplifies the products, but moves no node. The numbering stays.
#[cfg(feature = "ilp")]
pub(crate) fn tidy(problem: &Problem) -> Problem {
    Lift::default().sweep(problem, &vec![-1; problem.len()], Direction::Forward, WIDE_BAND).mirrored()
}

/// What a node is sure to gain by moving in the sweep's direction; it may move if that is not negative.
fn slack(problem: &Problem, direction: Direction) -> Vec<i32> {
    match direction {
        Direction::Forward => {
            problem.loads().into_iter().zip(&problem.weights).map(|(load, weight)| weight - load).collect()
        }
        Direction::Backward => problem.weights.iter().map(|weight| -weight).collect(),
    }
}

impl Lift {
    pub fn apply(&self, mut chosen: Vec<bool>) -> Vec<bool> {
        for step in self.steps.iter().rev() {
            chosen.push(step.direction == Direction::Forward);
            let groups: Vec<_> = step.nodes.iter().map(|&node| chosen[node as usize]).collect();
            chosen = step.groups.iter().map(|&group| groups[group as usize]).collect();
        }
        chosen
    }

    fn mirror(&mut self, problem: &Problem) -> Problem {
        let nodes = 0..problem.len() as u32;
        self.steps.push(Step {
            groups: nodes.clone().collect(),
            nodes: nodes.rev().collect(),
            direction: Direction::Forward,
        });
        problem.mirrored()
    }

    /// Sweeps to and fro. It stops when a sweep removes less than a twentieth, which keeps the
    /// total linear where each sweep would free only the next iteration of a long loop.
    fn sweep_to_rest(
        &mut self,
        problem: &Problem,
        first_slack: Vec<i32>,
        mut direction: Direction,
    ) -> Problem {
        let size = |problem: &Problem| problem.len() + problem.products.items().len();
        let mut kernel = self.sweep(problem, &first_slack, direction, NARROW_BAND);
        let mut band = NARROW_BAND;
        while kernel.len() > 0 {
            direction =
                if direction == Direction::Forward { Direction::Backward } else { Direction::Forward };
            let before = size(&kernel);
            kernel = self.sweep(&kernel, &slack(&kernel, direction), direction, band);
            if before - size(&kernel) <= before / 20
                && (band == WIDE_BAND || kernel.len() <= 64 * NARROW_BAND)
            {
                return if direction == Direction::Forward { self.mirror(&kernel) } else { kernel };
            }
            band = WIDE_BAND;
        }
        kernel
    }

    fn sweep(&mut self, problem: &Problem, slack: &[i32], direction: Direction, band: usize) -> Problem {
        let mut sweep = Sweep::new(problem, band);
        let mut groups = Vec::with_capacity(problem.len());
        let mut nearest = Vec::new();
        for ((preds, &weight), &slack) in problem.preds.iter().zip(&problem.weights).zip(slack) {
            let group = sweep.place(preds, &groups, weight, slack, &mut nearest);
            groups.push(group);
        }
        let (mut kernel, nodes) = sweep.survivors();
        let mut fixed_weight = sweep.groups[FIXED as usize].weight;
        if kernel.len() > 0 || direction == Direction::Forward {
            fixed_weight -= sweep.carry_products(problem, &groups, &nodes, direction, &mut kernel);
        }
        if direction == Direction::Forward {
            self.gain += i64::from(fixed_weight);
        }
        self.steps.push(Step { groups, nodes, direction });
        kernel
    }
}

/// Nodes that have merged.
#[derive(Clone, Copy)]
struct Group {
    /// Itself, or the earlier group that it has since merged into.
    parent: u32,
    weight: i32,
    slack: i32,
}

struct Sweep {
    groups: Vec<Group>,
    preds: Lists,
    ancestry: Ancestry,
}

impl Sweep {
    fn new(problem: &Problem, band: usize) -> Self {
        let nodes = problem.len() + 1;
        let mut sweep = Self {
            groups: Vec::with_capacity(nodes),
            preds: Lists::with_capacity(nodes, problem.preds.items().len()),
            ancestry: Ancestry::with_capacity(nodes, band),
        };
        sweep.groups.push(Group { parent: FIXED, weight: 0, slack: 0 });
        sweep.preds.close();
        sweep.ancestry.push(&mut Vec::new());
        sweep
    }

    #[inline]
    fn root(&mut self, mut group: u32) -> u32 {
        while self.groups[group as usize].parent != group {
            let above = self.groups[self.groups[group as usize].parent as usize].parent;
            self.groups[group as usize].parent = above;
            group = above;
        }
        group
    }

    /// Merges the next node into a group, or starts a group with it.
    #[inline]
    fn place(
        &mut self,
        preds: &[u32],
        groups: &[u32],
        weight: i32,
        slack: i32,
        nearest: &mut Vec<u32>,
    ) -> u32 {
        if slack >= 0 {
            // Subtracting 1 sends FIXED to the top, out of the way of the minimum.
            let (mut highest, mut lowest) = (FIXED, u32::MAX);
            for &pred in preds {
                let group = self.root(groups[pred as usize]);
                (highest, lowest) = (highest.max(group), lowest.min(group.wrapping_sub(1)));
            }
            if lowest.wrapping_add(1) == highest {
                return self.merge(highest, weight, slack);
            }
        }
        nearest.clear();
        for &pred in preds {
            let group = self.root(groups[pred as usize]);
            if group != FIXED {
                nearest.push(group);
            }
        }
        self.ancestry.push(nearest);
        if let ([only], 0..) = (&nearest[..], slack) {
            self.ancestry.pop();
            return self.merge(*only, weight, slack);
        }
        let group = self.groups.len() as u32;
        self.groups.push(Group { parent: group, weight, slack });
        self.preds.push_list(nearest.iter().copied());
        group
    }

    /// Adds to a group, which may then be free to move on in its turn.
    #[inline]
    fn merge(&mut self, mut into: u32, mut weight: i32, mut slack: i32) -> u32 {
        loop {
            let group = &mut self.groups[into as usize];
            group.weight += weight;
            group.slack += slack;
            if into == FIXED || group.slack < 0 {
                return into;
            }
            (weight, slack) = (group.weight, group.slack);
            let next = match self.preds[into as usize] {
                [] => FIXED,
                [only] => self.root(only),
                _ => return into,
            };
            self.groups[into as usize].parent = next;
            into = next;
        }
    }

    /// The mirrored graph of the groups that are left, and the node that each group became.
    fn survivors(&mut self) -> (Problem, Vec<u32>) {
        let is_left = |&(index, group): &(u32, &Group)| group.parent == index && index != FIXED;
        let mut weights: Vec<_> =
            (0..).zip(&self.groups).filter(is_left).map(|(_, group)| group.weight).collect();
        weights.reverse();
        let count = weights.len() as u32;
        let mut nodes = Vec::with_capacity(self.groups.len());
        let mut arcs = Vec::with_capacity(self.preds.items().len());
        nodes.push(count);
        let mut next = count;
        for index in 1..self.groups.len() {
            let parent = self.groups[index].parent;
            if parent as usize == index {
                next -= 1;
                nodes.push(next);
                let preds = self.preds[index].iter().map(|&pred| (nodes[pred as usize], next));
                arcs.extend(preds.filter(|&(pred, _)| pred != count));
            } else {
                nodes.push(nodes[parent as usize]);
                self.groups[index].parent = self.groups[parent as usize].parent;
            }
        }
        let preds = Lists::grouped(count as usize, arcs.iter().copied());
        (Problem { weights, preds, ..Problem::default() }, nodes)
    }

    /// Restates the products in `kernel`. Returns the cost of those whose members were all fixed.
    fn carry_products(
        &self,
        problem: &Problem,
        groups: &[u32],
        nodes: &[u32],
        direction: Direction,
        kernel: &mut Problem,
    ) -> i32 {
        let mut known = HashTable::<u32>::new();
        let hash = |members: &[u32]| FixedState::default().hash_one(members);
        let mut fixed_cost = 0;
        let mut members = Vec::new();
        for (old, &cost) in problem.products.iter().zip(&problem.costs) {
            members.clear();
            members.extend(old.iter().map(|&member| self.groups[groups[member as usize] as usize].parent));
            sort_falling(&mut members);
            if members.pop_if(|group| *group == FIXED).is_some() && direction == Direction::Backward {
                continue;
            }
            self.keep_last_members(&mut members, direction);
            members.iter_mut().for_each(|member| *member = nodes[*member as usize]);
            match members[..] {
                [] => fixed_cost += cost,
                [only] => kernel.weights[only as usize] -= cost,
                _ => {
                    let products = &mut kernel.products;
                    if known.is_empty() {
                        known = HashTable::with_capacity(problem.costs.len());
                    }
                    let same = |&other: &u32| products[other as usize] == members[..];
                    match known.entry(hash(&members), same, |&other| hash(&products[other as usize])) {
                        Entry::Occupied(entry) => kernel.costs[*entry.get() as usize] += cost,
                        Entry::Vacant(entry) => {
                            entry.insert(kernel.costs.len() as u32);
                            products.push_list(members.iter().copied());
                            kernel.costs.push(cost);
                        }
                    }
                }
            }
        }
        fixed_cost
    }

    /// Drops from a falling list the groups that run before another one of it.
    fn keep_last_members(&self, members: &mut Vec<u32>, direction: Direction) {
        // Comparing with the nearest survivors alone keeps a value with thousands of readers linear.
        const COMPARED: usize = 256;
        if direction == Direction::Backward {
            members.reverse();
        }
        let mut kept = 0;
        for index in 0..members.len() {
            let member = members[index];
            let mut others = members[..kept].iter().rev().take(COMPARED);
            if !others.any(|&other| self.ancestry.reaches(other.min(member), other.max(member))) {
                members[kept] = member;
                kept += 1;
            }
        }
        members.truncate(kept);
        if direction == Direction::Backward {
            members.reverse();
        }
    }
}
