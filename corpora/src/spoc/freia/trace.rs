//! What a function does to images, as a list of events with jumps.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use highwater_spoc::Operation;

use super::FreiaFault;
use super::value::{Measures, ObjectId, Place, SymbolId};

#[derive(Default)]
pub struct Trace {
    pub events: Vec<Event>,
    /// Stretches of events that no jump enters or leaves.
    pub regions: Vec<Range<usize>>,
    pub symbols: Vec<Symbol>,
    pub objects: Vec<Object>,
    pub images: Vec<Image>,
    /// What the function's caller can reach once it has returned.
    pub visible: BTreeSet<ObjectId>,
    /// The functions of the same file that were followed.
    pub helpers: BTreeSet<usize>,
}

/// A place in [`Trace::images`].
pub type ImageId = usize;

pub struct Image {
    pub place: Place,
    /// Gives it its name.
    pub symbol: SymbolId,
}

#[derive(Default)]
pub struct Symbol {
    pub name: String,
    pub measures: Measures,
    /// For a kernel.
    pub entries: Option<Entries>,
    /// If it is a pointer, the objects that it may point into.
    pub origins: Vec<ObjectId>,
    /// Whether it is one of several values, so that it points to nothing new.
    pub is_mixed: bool,
}

pub enum Entries {
    Known(Vec<i32>),
    /// By index, the texts of those that depend on measures.
    Measured(BTreeMap<usize, String>),
}

pub struct Object {
    pub name: String,
    /// The pointer that leads to it, if it is known in no other way.
    pub pointer: Option<SymbolId>,
    /// Whether it outlives the function, and so may hold an image at the start.
    pub is_outside: bool,
}

pub enum Event {
    Operation(Box<Application>),
    /// It costs the program that it stands in. The objects may be read and written.
    Fault {
        fault: FreiaFault,
        line: u32,
        objects: Vec<ObjectId>,
    },
    /// The host may read and write an object.
    Touch(ObjectId),
    /// The host overwrites an image.
    Receive(ImageId),
    /// An image is created or destroyed, so it holds nothing.
    Clear(ImageId),
    Jump {
        to: usize,
        is_conditional: bool,
        /// On the way, each first object takes the place of the second.
        moves: Vec<[ObjectId; 2]>,
    },
    Label,
    /// The process ends.
    Stop,
    Nothing,
}

pub struct Application {
    pub operation: Operation,
    pub output: Option<ImageId>,
    pub inputs: Vec<ImageId>,
    /// As in [`Unknown::text`](super::value::Unknown::text).
    pub params: Vec<String>,
    pub results: Vec<SymbolId>,
    pub line: u32,
    /// The line in the function that is read, which differs inside a helper.
    pub site: u32,
    /// On the measure that ends a convergence loop, the volume that it is compared with.
    pub previous_volume: Option<SymbolId>,
}

impl Trace {
    /// Those of all jumps.
    pub fn moves(&self) -> impl Iterator<Item = [ObjectId; 2]> {
        self.events
            .iter()
            .flat_map(|it| if let Event::Jump { moves, .. } = it { &moves[..] } else { &[] })
            .copied()
    }

    /// An object, and those that it may be part of.
    pub fn overlapping(&self, object: ObjectId) -> BTreeSet<ObjectId> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![object]);
        while let Some(next) = waiting.pop() {
            if found.insert(next) {
                waiting.extend(self.objects[next].pointer.iter().flat_map(|&it| &self.symbols[it].origins));
            }
        }
        found
    }
}
