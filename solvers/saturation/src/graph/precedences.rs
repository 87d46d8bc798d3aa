//! Edges with latencies, between nodes that are numbered in a topological order.

use crate::lists::Lists;

/// `to` issues at least `latency` cycles after `from`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Constraint {
    pub from: u32,
    pub to: u32,
    pub latency: i32,
}

/// An acyclic graph in which every predecessor has a lower number.
#[derive(Clone, Debug)]
pub(crate) struct Precedences {
    pub preds: Lists,
    /// Beside the items of `preds`.
    latencies: Vec<i32>,
    /// The most negative one, or 0.
    pub least_latency: i32,
}

/// [`Precedences`] with the renumbering that made them.
pub(crate) struct Sorted {
    pub precedences: Precedences,
    /// The old number of each node.
    pub order: Vec<u32>,
    /// The new number of each node.
    pub rank: Vec<u32>,
}

impl Precedences {
    /// Renumbers the nodes, keeping an order that is already topological; or returns a cycle.
    pub fn sort(
        nodes: usize,
        constraints: impl Iterator<Item = Constraint> + Clone,
    ) -> Result<Sorted, Vec<u32>> {
        let incoming = Lists::grouped(nodes, constraints.map(|edge| (edge.to, (edge.from, edge.latency))));
        let (order, rank) = depth_first_order(&incoming)?;
        let mut preds = Lists::with_capacity(nodes, incoming.items().len());
        let mut latencies = Vec::with_capacity(incoming.items().len());
        for &node in &order {
            for &(from, latency) in &incoming[node as usize] {
                preds.push(rank[from as usize]);
                latencies.push(latency);
            }
            preds.close();
        }
        let least_latency = latencies.iter().copied().fold(0, i32::min);
        Ok(Sorted { precedences: Self { preds, latencies, least_latency }, order, rank })
    }

    pub fn node_count(&self) -> usize {
        self.preds.len()
    }

    /// Each predecessor of a node, with the latency from it.
    #[inline]
    pub fn incoming(&self, node: usize) -> impl Iterator<Item = (usize, i64)> + Clone {
        let span = self.preds.span(node);
        let pairs = self.preds.items()[span.clone()].iter().zip(&self.latencies[span]);
        pairs.map(|(&from, &latency)| (from as usize, i64::from(latency)))
    }

    pub fn constraints(&self) -> impl Iterator<Item = Constraint> + Clone {
        (0..self.node_count()).flat_map(move |to| {
            self.incoming(to).map(move |(from, latency)| Constraint {
                from: from as u32,
                to: to as u32,
                latency: latency as i32,
            })
        })
    }

    /// Delays each node as little as makes `times` a schedule.
    pub fn delay_to_fit(&self, times: &mut [i64]) {
        for node in 0..times.len() {
            let ready = self.incoming(node).map(|(from, latency)| times[from] + latency);
            times[node] = ready.fold(times[node], i64::max);
        }
    }
}

/// Numbers each node just after its predecessors. Returns the order and its inverse, or a cycle.
fn depth_first_order(incoming: &Lists<(u32, i32)>) -> Result<(Vec<u32>, Vec<u32>), Vec<u32>> {
    const UNSEEN: u32 = u32::MAX;
    const OPEN: u32 = u32::MAX - 1;
    let mut order = Vec::with_capacity(incoming.len());
    let mut rank = vec![UNSEEN; incoming.len()];
    let mut path = Vec::new();
    for root in 0..incoming.len() {
        if rank[root] != UNSEEN {
            continue;
        }
        rank[root] = OPEN;
        path.push((root as u32, incoming[root].iter()));
        while let Some((node, unvisited)) = path.last_mut() {
            match unvisited.find(|&&(from, _)| rank[from as usize] >= OPEN) {
                None => {
                    rank[*node as usize] = order.len() as u32;
                    order.push(*node);
                    path.pop();
                }
                Some(&(from, _)) if rank[from as usize] == OPEN => {
                    let rest = path.iter().rev().map(|step| step.0).take_while(|&node| node != from);
                    return Err(std::iter::once(from).chain(rest).collect());
                }
                Some(&(from, _)) => {
                    rank[from as usize] = OPEN;
                    path.push((from, incoming[from as usize].iter()));
                }
            }
        }
    }
    Ok((order, rank))
}
