//! Runs a function on what is known before run time, and records what it does to images.
//!
//! Both arms of a condition that is not known are walked, and what they leave in memory is joined.

mod calls;
mod control;
mod convergence;
mod expressions;
mod join;
mod loops;
mod memory;
mod operations;
mod reach;
mod statements;
mod variables;

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use highwater_fusion::ir::Name;

use super::FreiaFault;
use super::functions::{Callee, Functions};
use super::trace::{Event, ImageId, Symbol, Trace};
use super::value::{Key, Measures, ObjectId, Place, SymbolId, Value};
use crate::InputError;
use crate::code::c::File;
use crate::code::c::syntax::{DeclarationId, Loop};
use control::Route;
use memory::{Memory, Storage};

pub const MAX_CALL_DEPTH: usize = 100;

/// In one function, with its loops unrolled and its calls followed.
pub const MAX_OPERATIONS: usize = 100_000;

/// The work on one function: each statement and expression walked, and each variable copied at a branch.
pub const MAX_STEPS: usize = 20_000_000;

/// Host code is worth following for a kernel or a size, but not through a whole image.
const MAX_HOST_STEPS: usize = 50_000;

type Walked<T = ()> = Result<T, InputError>;

/// Its file and its declaration there, if it is private to that, and its name.
type Global = (Option<(*const File, DeclarationId)>, Name);

struct Walk<'a> {
    functions: &'a Functions<'a>,
    root: Rc<File>,
    trace: Trace,
    /// By object.
    storage: Vec<Storage>,
    memory: Memory,
    is_reachable: bool,
    frame: Frame,
    /// The jumps that have not landed.
    routes: Vec<Route>,
    /// The measures behind each value that was loaded, in order.
    reads: Vec<SymbolId>,
    /// The measures that unknown functions have seen, and so may have kept.
    leaked: Measures,
    globals: BTreeMap<Global, ObjectId>,
    /// What was found in a place that nothing has written, by the symbol for the object's contents.
    found: HashMap<(SymbolId, Place), Value>,
    pointees: HashMap<SymbolId, ObjectId>,
    image_ids: BTreeMap<Place, ImageId>,
    kernels: HashMap<(Place, Vec<String>), SymbolId>,
    /// The loops of host code that proved too long to unroll.
    long_loops: HashSet<*const Loop>,
    counts: Counts,
    steps: usize,
    step_limit: usize,
    line: u32,
    /// The line in the function that is read.
    site: u32,
}

/// One call of a function.
struct Frame {
    file: Rc<File>,
    variables: BTreeMap<DeclarationId, ObjectId>,
    result: Place,
    depth: usize,
    /// Whether its lines are those of the file that is read.
    has_own_lines: bool,
    /// Where the current statement's part of [`Walk::reads`] starts.
    first_read: usize,
}

/// Of the events so far.
#[derive(Clone, Copy, Default)]
struct Counts {
    operations: usize,
    jumps: usize,
    /// Those that are sure to end a program.
    interruptions: usize,
}

/// The lengths of the lists that only grow.
#[derive(Clone, Copy)]
struct Mark {
    events: usize,
    regions: usize,
    routes: usize,
    reads: usize,
    counts: Counts,
}

pub fn trace(callee: &Callee, functions: &Functions<'_>) -> Walked<Trace> {
    let line = callee.function().body.first().map_or(1, |statement| statement.line);
    let mut walk = Walk {
        functions,
        root: callee.file.clone(),
        trace: Trace::default(),
        storage: Vec::new(),
        memory: Memory::new(),
        is_reachable: true,
        frame: Frame::new(callee.file.clone(), 0),
        routes: Vec::new(),
        reads: Vec::new(),
        leaked: Measures::new(),
        globals: BTreeMap::new(),
        found: HashMap::default(),
        pointees: HashMap::default(),
        image_ids: BTreeMap::new(),
        kernels: HashMap::default(),
        long_loops: HashSet::default(),
        counts: Counts::default(),
        steps: 0,
        step_limit: MAX_STEPS,
        line,
        site: line,
    };
    let result = walk.follow(callee, None)?;
    walk.add_moved_images();
    if callee.name() != "main" {
        let outside = (0..walk.storage.len()).filter(|&object| walk.trace.objects[object].is_outside);
        let outside: Vec<_> = outside.collect();
        let returned = walk.target(&result).map(|place| place.object);
        walk.trace.visible = walk.reachable(outside.into_iter().chain(returned));
    }
    Ok(walk.trace)
}

impl Frame {
    fn new(file: Rc<File>, depth: usize) -> Self {
        let result = Place::whole(0).part(Key::Any);
        Self { file, variables: BTreeMap::new(), result, depth, has_own_lines: false, first_read: 0 }
    }
}

impl Walk<'_> {
    fn spend(&mut self, steps: usize) -> Walked {
        self.steps += steps;
        if self.steps > self.step_limit || self.counts.operations > MAX_OPERATIONS {
            return Err(FreiaFault::TooLarge.at(self.site));
        }
        Ok(())
    }

    fn emit(&mut self, event: Event) {
        if !self.is_reachable {
            return;
        }
        match &event {
            Event::Operation(_) | Event::Fault { .. } => self.counts.operations += 1,
            Event::Jump { .. } => self.counts.jumps += 1,
            Event::Receive(_) => self.counts.interruptions += 1,
            Event::Touch(object) => {
                let first = self.image_ids.range(Place::whole(*object)..).next();
                self.counts.interruptions += usize::from(first.is_some_and(|it| it.0.object == *object));
            }
            _ => {}
        }
        self.trace.events.push(event);
    }

    fn mark(&self) -> Mark {
        Mark {
            events: self.trace.events.len(),
            regions: self.trace.regions.len(),
            routes: self.routes.len(),
            reads: self.reads.len(),
            counts: self.counts,
        }
    }

    /// Forgets all that was walked since the mark.
    fn rewind(&mut self, mark: Mark, memory: Memory) {
        self.trace.events.truncate(mark.events);
        self.trace.regions.truncate(mark.regions);
        self.routes.truncate(mark.routes);
        self.reads.truncate(mark.reads);
        (self.counts, self.memory, self.is_reachable) = (mark.counts, memory, true);
    }

    fn snapshot(&mut self) -> Memory {
        self.steps += self.memory.len();
        self.memory.clone()
    }

    fn new_symbol(&mut self, symbol: Symbol) -> SymbolId {
        self.steps += 1 + symbol.measures.len() + symbol.origins.len();
        self.trace.symbols.push(symbol);
        self.trace.symbols.len() - 1
    }

    fn measures_since(&mut self, first_read: usize) -> Measures {
        let reads = self.reads.get(first_read..).unwrap_or_default();
        self.steps += reads.len();
        reads.iter().copied().collect()
    }
}
