//! The two mappers. Both plan calls over the nodes of a flow, which `finish` turns into a mapping.

mod finish;
mod list;
mod optimal;

pub use list::list_mapper;
pub use optimal::optimal_mapper;

use crate::{Call, Mapping, Status};

/// How a mapper ended, with what it found and what it proved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// The best mapping found, of the [optimised program](crate::Optimised::dag).
    pub mapping: Mapping,
    /// No mapping of that program makes fewer calls. The heuristic proves no bound.
    pub lower_bound: Option<usize>,
    /// Whether it is also proved that no mapping with as few calls moves fewer images.
    pub moves_fewest_images: bool,
}

/// The image node on each side.
type Sides = [Option<usize>; 2];

/// The same images, whichever side each is on.
fn sorted([first, second]: Sides) -> Sides {
    [first.min(second), first.max(second)]
}

/// Calls whose images and operations are all nodes. The host's work is implied.
type Plan = Vec<Call<usize>>;
