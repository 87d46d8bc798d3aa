//! The graph of events that stands in for the nodes when there are offsets or negative latencies.
//!
//! Fix the instant `c`. The event (v, d) says that `t(v) + d < c`; v has read at the level
//! `d = read_offset(v)`, and written at `d = write_offset(v)`. It implies v's lower levels, and
//! (u, d + latency) for each edge from u to v. These implications hold in every schedule, so every
//! instant gives a closed set of events.
//!
//! Conversely, a closed set has a schedule if each write implies all the reads that the longest
//! paths force. So the levels of writes are carried back along the edges, which keeps those paths
//! without listing them. Two limits keep the levels few: at a node, those below its *floor* force
//! no read at or above that node and are dropped, and those above its *ceiling* force no more than
//! the ceiling does.
//!
//! Long runs of negative latencies can still give a node as many levels as the graph has nodes. So
//! a *margin* may narrow every window to the range of the offsets, and so many of the most negative
//! latency on each side. That only leaves implications out: every instant still gives a closed set,
//! but a closed set may then have no schedule.

use crate::limit::TABLE_BYTES;
use crate::lists::Lists;
use crate::{Deadline, Halt, Instance, Node};

/// What an event and its arcs take in all the tables that are built on it.
const BYTES_PER_ITEM: usize = 32;

/// The events of an instance, numbered by node and then by level.
pub(crate) struct Events {
    /// For each node that reads or writes a value of the type, the event at which it has.
    pub read: Vec<u32>,
    pub written: Vec<u32>,
}

/// The reads at or above a node: the least level that forces one, and the least that forces all.
#[derive(Clone, Copy)]
struct Window {
    floor: i64,
    ceiling: i64,
}

/// Far enough that no path's latency brings it near, and near enough not to overflow.
const FAR: i64 = i64::MAX / 4;

impl Events {
    /// Returns the events, and what each implies.
    pub fn new(
        instance: Instance<'_>,
        margin: Option<i64>,
        deadline: Deadline,
    ) -> Result<(Self, Lists), Halt> {
        let nodes = instance.node_count();
        let (mut reads, mut writes) = (vec![false; nodes], vec![false; nodes]);
        instance.values.readers.items().iter().for_each(|&node| reads[node as usize] = true);
        instance.values.writers.iter().for_each(|&node| writes[node as usize] = true);
        let mut windows = windows(instance, &reads);
        if let Some(margin) = margin {
            let offsets =
                (0..nodes as Node).flat_map(|node| [instance.read_offset(node), instance.write_offset(node)]);
            let (lowest, highest) =
                offsets.fold((0, 0), |(lowest, highest), offset| (offset.min(lowest), offset.max(highest)));
            let margin = margin.saturating_mul(-i64::from(instance.precedences.least_latency)).min(FAR);
            for Window { floor, ceiling } in &mut windows {
                (*floor, *ceiling) =
                    ((lowest - margin).max(*floor), (*ceiling).clamp(lowest - margin, highest + margin));
            }
        }
        let levels = levels(instance, &reads, &writes, &windows, deadline)?;

        // Reversed, the levels are in the order of the events.
        let count = levels.items().len();
        let level_of: Vec<_> = levels.items().iter().rev().copied().collect();
        let events_of = |node: usize| {
            let span = levels.span(nodes - 1 - node);
            count - span.end..count - span.start
        };
        let mut events = Self { read: vec![0; nodes], written: vec![0; nodes] };
        let mut implied = Lists::with_capacity(count, 3 * count);
        let mut preds = Vec::new();
        for node in 0..nodes {
            deadline.check_at(node)?;
            let own = events_of(node);
            if own.is_empty() {
                continue;
            }
            // For each predecessor, the events that no level so far implies.
            preds.clear();
            preds.extend(
                instance.precedences.incoming(node).map(|(from, latency)| (events_of(from), latency)),
            );
            let (read, write) = (instance.read_offset(node as Node), instance.write_offset(node as Node));
            let (mut below_read, mut below_write) = (own.start, own.start);
            for event in own.clone() {
                let level = level_of[event];
                implied.push_if(event > own.start, (event as u32).wrapping_sub(1));
                for (rest, latency) in &mut preds {
                    let reached =
                        level_of[rest.clone()].iter().filter(|&&other| other <= level + *latency).count();
                    rest.start += reached;
                    implied.push_if(reached > 0, (rest.start as u32).wrapping_sub(1));
                }
                implied.close();
                below_read += usize::from(level < read);
                below_write += usize::from(level < write);
            }
            (events.read[node], events.written[node]) = (below_read as u32, below_write as u32);
        }
        Ok((events, implied))
    }
}

fn windows(instance: Instance<'_>, reads: &[bool]) -> Vec<Window> {
    let mut windows: Vec<Window> = Vec::with_capacity(reads.len());
    for (node, &reads) in reads.iter().enumerate() {
        let own = instance.read_offset(node as Node);
        let mut window =
            if reads { Window { floor: own, ceiling: own } } else { Window { floor: FAR, ceiling: -FAR } };
        for (from, latency) in instance.precedences.incoming(node) {
            window.floor = window.floor.min(windows[from].floor - latency);
            window.ceiling = window.ceiling.max(windows[from].ceiling - latency);
        }
        windows.push(window);
    }
    windows
}

/// The levels at which each node has an event: last node first, highest level first.
fn levels(
    instance: Instance<'_>,
    reads: &[bool],
    writes: &[bool],
    windows: &[Window],
    deadline: Deadline,
) -> Result<Lists<i64>, Halt> {
    const END: u32 = u32::MAX;
    let nodes = instance.node_count();
    // What successors have asked of each node: mostly its ceiling, and lower levels as linked lists.
    let mut needs_ceiling = vec![false; nodes];
    let mut newest = vec![END; nodes];
    let mut requests: Vec<(i64, u32)> = Vec::with_capacity(instance.precedences.preds.items().len());
    let mut levels = Lists::with_capacity(nodes, 2 * nodes);
    let mut own = Vec::new();
    for node in (0..nodes).rev() {
        deadline.check_at(node)?;
        own.extend(needs_ceiling[node].then_some(windows[node].ceiling));
        if writes[node] {
            insert_falling(&mut own, instance.write_offset(node as Node));
        }
        let mut next = newest[node];
        while let Some(&(level, older)) = requests.get(next as usize) {
            insert_falling(&mut own, level);
            next = older;
        }
        if (requests.len() + own.len() * instance.precedences.preds[node].len()) * BYTES_PER_ITEM
            > TABLE_BYTES
        {
            return Err(Halt::Memory);
        }
        for (from, latency) in instance.precedences.incoming(node) {
            let Window { floor, ceiling } = windows[from];
            let carried = own.iter().map(|level| level + latency);
            needs_ceiling[from] |=
                carried.clone().next().is_some_and(|highest| highest >= ceiling.max(floor));
            for level in carried.filter(|level| (floor..ceiling).contains(level)) {
                requests.push((level, newest[from]));
                newest[from] = requests.len() as u32 - 1;
            }
        }
        if reads[node] {
            insert_falling(&mut own, instance.read_offset(node as Node));
        }
        levels.push_list(own.drain(..));
    }
    Ok(levels)
}

/// Most lists have a few levels, which a scan handles faster than a search and a move.
#[inline]
fn insert_falling(levels: &mut Vec<i64>, level: i64) {
    if !levels.contains(&level) {
        let mut carried = level;
        levels.iter_mut().for_each(|other| (*other, carried) = (carried.max(*other), carried.min(*other)));
        levels.push(carried);
    }
}
