//! The heaviest closed set of a graph, by push-relabel. Weights may change between calls, and the
//! flow is kept.
//!
//! A node of positive weight sends it along the arcs to nodes that it forces, to cancel their
//! negative weight. A closed set weighs at most the excess left in it, since no flow leaves it. When
//! no excess can reach a deficit, the nodes that cannot reach one form a closed set that no flow
//! enters, and it weighs exactly the excess that is left.

use crate::lists::Lists;
use crate::{Deadline, Halt};

/// The label of a node that cannot reach a deficit.
const STRANDED: u32 = u32::MAX - 1;

/// What a relabel takes of a round's budget, where a plain discharge takes 1.
const RELABEL_COST: i64 = 32;

pub(super) struct Closure {
    /// What each node forces; an arc's number is its place here. Its capacity has no limit.
    up: Lists,
    /// What forces each node, and by which arc. Flow can go back along it.
    down: Lists<(u32, u32)>,
    flow: Vec<i64>,
    /// Weight, plus flow in, less flow out.
    excess: Vec<i64>,
    /// At most the distance to a deficit.
    labels: Vec<u32>,
    queue: Vec<u32>,
    next_queue: Vec<u32>,
}

impl Closure {
    /// `forced` lists, for each node, the nodes that a set must hold if it holds that node. Weights start at 0.
    pub fn new(forced: Lists) -> Self {
        let arcs = forced.pairs().zip(0..).map(|((node, target), arc)| (target, (node, arc)));
        Self {
            down: Lists::grouped(forced.len(), arcs),
            flow: vec![0; forced.items().len()],
            labels: vec![0; forced.len()],
            queue: Vec::with_capacity(forced.len()),
            next_queue: Vec::with_capacity(forced.len()),
            excess: vec![0; forced.len()],
            up: forced,
        }
    }

    #[inline]
    pub fn add_weight(&mut self, node: u32, weight: i64) {
        self.excess[node as usize] += weight;
    }

    /// Takes away all weight and all flow.
    pub fn clear(&mut self) {
        self.excess.fill(0);
        self.flow.fill(0);
    }

    /// Sets the flow of a cleared graph, by arc. Any amounts that are not negative will do.
    pub fn start_from(&mut self, flow: impl Iterator<Item = (usize, i64)>) {
        flow.for_each(|(arc, amount)| self.flow[arc] = amount);
        for ((node, target), &amount) in self.up.pairs().zip(&self.flow) {
            self.excess[node as usize] -= amount;
            self.excess[target as usize] += amount;
        }
    }

    /// The largest of the heaviest closed sets.
    pub fn heaviest(&mut self, deadline: Deadline) -> Result<Vec<bool>, Halt> {
        while self.push_flow() {
            deadline.check_pass(self.labels.len())?;
        }
        Ok(self.labels.iter().map(|&label| label == STRANDED).collect())
    }

    /// No closed set weighs more. Once no flow can be pushed, one weighs as much.
    pub fn bound(&self) -> i64 {
        self.excess.iter().map(|&excess| excess.max(0)).sum()
    }

    /// One round of pushes. Returns whether any excess could reach a deficit.
    pub fn push_flow(&mut self) -> bool {
        self.measure_distances();
        self.next_queue.clear();
        self.next_queue.extend(self.queue.iter().rev().filter(|&&node| self.excess[node as usize] > 0));
        let has_work = !self.next_queue.is_empty();
        // Stranded excess would climb one label at a time, so labels are soon measured afresh.
        let mut budget = (self.queue.len() as i64 / 4 + 4) * RELABEL_COST;
        while budget > 0 && !self.next_queue.is_empty() {
            std::mem::swap(&mut self.queue, &mut self.next_queue);
            self.next_queue.clear();
            for index in 0..self.queue.len() {
                budget -= 1 + RELABEL_COST * self.discharge(self.queue[index] as usize);
            }
        }
        has_work
    }

    /// Labels each node with its distance to a deficit, and lists those that have one, nearest first.
    fn measure_distances(&mut self) {
        let Self { up, down, flow, excess, labels, queue, .. } = self;
        // Writing always and advancing by a flag spares a branch that cannot be predicted.
        queue.resize(labels.len() + 1, 0);
        let mut end = 0;
        for (node, (label, &excess)) in (0..).zip(labels.iter_mut().zip(excess.iter())) {
            *label = if excess < 0 { 0 } else { STRANDED };
            queue[end] = node;
            end += usize::from(excess < 0);
        }
        let mut next = 0;
        while next < end {
            let node = queue[next] as usize;
            next += 1;
            let distance = labels[node] + 1;
            let mut visit = |sender: u32, is_open: bool| {
                let label = &mut labels[sender as usize];
                let is_new = is_open & (*label == STRANDED);
                *label = if is_new { distance } else { *label };
                queue[end] = sender;
                end += usize::from(is_new);
            };
            down[node].iter().for_each(|&(sender, _)| visit(sender, true));
            up[node].iter().zip(&flow[up.span(node)]).for_each(|(&sender, &flow)| visit(sender, flow > 0));
        }
        queue.truncate(end);
    }

    /// Sends a node's excess on, or finds it stranded. Returns the number of relabels.
    #[inline]
    fn discharge(&mut self, node: usize) -> i64 {
        let Self { up, down, flow, excess, labels, next_queue, .. } = self;
        let mut left = std::mem::take(&mut excess[node]);
        let mut relabels = 0;
        let mut receive = |target: u32, amount: i64| {
            let excess = &mut excess[target as usize];
            if *excess <= 0 && *excess + amount > 0 {
                next_queue.push(target);
            }
            *excess += amount;
        };
        loop {
            let label = labels[node];
            let mut lowest = STRANDED;
            for &(target, arc) in &down[node] {
                let back = &mut flow[arc as usize];
                if *back > 0 && labels[target as usize] < label {
                    let amount = left.min(*back);
                    *back -= amount;
                    left -= amount;
                    receive(target, amount);
                    if left == 0 {
                        return relabels;
                    }
                }
                lowest = lowest.min(if *back > 0 { labels[target as usize] } else { STRANDED });
            }
            for (&target, flow) in up[node].iter().zip(&mut flow[up.span(node)]) {
                if labels[target as usize] < label {
                    *flow += left;
                    receive(target, left);
                    return relabels;
                }
                lowest = lowest.min(labels[target as usize]);
            }
            relabels += 1;
            if lowest as usize >= labels.len() {
                labels[node] = STRANDED;
                excess[node] = left;
                return relabels;
            }
            labels[node] = lowest + 1;
        }
    }
}
