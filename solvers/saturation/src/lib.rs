//! x

mod answer;
mod check;
mod cut;
mod exact;
mod fast;
mod graph;
#[cfg(feature = "ilp")]
mod ilp;
mod killing;
mod limit;
mod lists;
mod partition;

pub use answer::{Answer, KillersKind, Outcome, Status, Witness};
pub use check::{WitnessError, check_witness};
pub use exact::exact;
pub use fast::greedy_k_fast;
pub use graph::{
    Access, Dag, Edge, Graph, GraphError, Instance, MAX_EDGES, MAX_NODES, MAX_OFFSET, MAX_REGISTER_TYPES,
    Node, NodeId, Source, Value, ValueId,
};
#[cfg(feature = "ilp")]
pub use ilp::{ILP_BACKEND, IlpError, ilp, ilp_intervals};
pub use killing::{
    KillingError, PotentialKillers, check_killing_function, enumerate, greedy_k, greedy_k_function,
    potential_killers, saturating_values,
};
pub use limit::{Deadline, Halt};
