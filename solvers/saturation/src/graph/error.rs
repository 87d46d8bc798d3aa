//! What can be wrong with a graph.

use super::{MAX_EDGES, MAX_NODES, MAX_OFFSET, MAX_REGISTER_TYPES, NodeId};

/// Why a [`Graph`](super::Graph) has no schedule, or cannot be unrolled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GraphError {
    /// Edges within one iteration form a cycle.
    #[error("cycle of distance 0: {}; give a loop-carried edge a `distance` above 0", describe_cycle(ids))]
    Cycle {
        /// A node on the cycle.
        node: NodeId,
        /// The ids along it.
        ids: Vec<String>,
    },
    /// A flow edge would let a value be read before it is written.
    #[error(
        "impossible latency {latency} on the flow edge `{from}` -> `{to}`: it must be at least \
         {least}, the write offset less the read offset"
    )]
    Latency {
        /// How many edges were added before this one.
        edge: usize,
        /// The writer's id.
        from: String,
        /// The reader's id.
        to: String,
        /// The latency given.
        latency: i32,
        /// The least one that is possible.
        least: i64,
    },
    /// A loop invariant has the id that unrolling gives to a copy of another node.
    #[error("the loop invariant `{id}` has the id of a copy of another node; rename it")]
    CopyNameTaken {
        /// The invariant.
        node: NodeId,
        /// Its id.
        id: String,
    },
    /// An offset is past [`MAX_OFFSET`].
    #[error("node `{id}` has the offset {cycles}; the limit is {MAX_OFFSET}, of either sign")]
    Offset {
        /// The node's id.
        id: String,
        /// The offset given.
        cycles: i32,
    },
    /// The graph writes more than [`MAX_REGISTER_TYPES`].
    #[error("more than {MAX_REGISTER_TYPES} register types; `writes` lists types, not registers")]
    TooManyTypes,
    /// Two names of register types differ only in letter case, or in what surrounds them.
    #[error("the register types `{0}` and `{1}` look like one; spell them the same, or further apart")]
    SimilarTypes(String, String),
    /// The unroll factor is 0.
    #[error("the unroll factor must be at least 1")]
    NoCopies,
    /// The unrolled graph is past [`MAX_NODES`] or [`MAX_EDGES`].
    #[error(
        "too large: {nodes} nodes, {values} values and {edges} edges once unrolled; the limits \
         are {MAX_NODES} nodes, as many values, and {MAX_EDGES} edges"
    )]
    TooLarge {
        /// The nodes that it would have.
        nodes: u64,
        /// The values that it would have.
        values: u64,
        /// The most edges that it would have.
        edges: u64,
    },
}

fn describe_cycle(ids: &[String]) -> String {
    const SHOWN: usize = 100;
    let mut steps: Vec<_> = ids.iter().take(SHOWN).map(|id| format!("`{id}`")).collect();
    if ids.len() > SHOWN {
        steps.push(format!("({} more)", ids.len() - SHOWN));
    }
    steps.extend(steps.first().cloned());
    steps.join(" -> ")
}
