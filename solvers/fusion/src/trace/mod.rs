//! One symbolic run of a routine, which lists every access to memory with its subscripts as
//! polynomials and with the facts that hold where it happens.
//!
//! The routine is walked twice. The first walk is a survey: it learns only what each statement may
//! write and where the jumps go. With that, the second can forget the right values at the top of each
//! loop, and so needs no fixed point. Each walk takes time in proportion to size times nesting.

mod atoms;
mod expressions;
mod liveness;
mod loops;
mod memory;
mod origins;
mod places;
mod state;
mod statements;

use std::ops::Range;

use foldhash::HashMap;

use crate::algebra::{Atom, Fact, Poly};
use crate::ir::{Doubt, Label, Name, Operator, Routine, StatementId, VariableId};
pub use atoms::{Atoms, Nature};
pub use liveness::Liveness;
pub use memory::{Location, Memory, Part, RegionId, Root};
pub use origins::Origin;
use state::{Point, State};

/// A place in [`Trace::accesses`].
pub type Position = usize;

#[derive(Clone, Debug)]
pub struct Access {
    pub location: Location,
    pub region: RegionId,
    pub is_write: bool,
    /// Whether it happens whenever its context is reached, and to all of its location.
    pub is_certain: bool,
    pub manner: Manner,
    pub context: ContextId,
    pub line: u32,
    /// The variable that it names, or goes through.
    pub variable: Option<VariableId>,
    /// For a read of a scalar: on every path, it was last set by an access before this position and no earlier
    /// than the one just before it. 0 if it may still have its value from the caller.
    pub defined_at: Position,
    /// Set on both accesses of an update such as `s = s + x`.
    pub fold: Option<Fold>,
    /// The value that is written.
    pub stored: Option<Poly>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Manner {
    Direct,
    ThroughPointer,
    /// A loop sets its own index.
    Header,
    Call(Name),
}

/// How an update combines the old value with another.
#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub struct Fold {
    pub operator: Operator,
    /// For a sum of constants, their sign; else 0.
    pub sign: i64,
}

/// What happens in a run besides accesses.
#[derive(Clone, Debug)]
pub enum Event {
    Jump(Label),
    Label(Label),
    Doubt(Doubt),
    Directive(StatementId),
    /// A place that jumps reach in a way that is not followed.
    Tangle,
}

/// The part of a trace that some statements make.
#[derive(Clone, Debug, Default)]
pub struct Extent {
    pub accesses: Range<Position>,
    pub events: Range<usize>,
}

impl Extent {
    pub fn to(&self, last: &Self) -> Self {
        Self { accesses: self.accesses.start..last.accesses.end, events: self.events.start..last.events.end }
    }
}

/// A node of the tree of contexts. A child's number is above its parent's, and the root is 0.
pub type ContextId = usize;

/// A fact that holds from some point on.
#[derive(Debug)]
pub struct Context {
    pub parent: ContextId,
    pub fact: Fact,
    pub kind: ContextKind,
    /// For a guard, the one that holds where it does not.
    pub opposite: Option<ContextId>,
    /// Whether its statements end in a return.
    pub returns: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextKind {
    Guard,
    /// A counted loop's body, whose fact says exactly which values its counter takes.
    Counted(Atom),
    /// The top of any loop.
    Repeated,
}

#[derive(Debug)]
pub struct LoopTrace {
    /// The number of the iteration, from 0. Whatever varies in the loop is born no earlier.
    pub counter: Atom,
    pub counting: Option<Bounds>,
    /// What holds before the loop.
    pub outside: ContextId,
    /// What holds at the top of its body.
    pub inside: ContextId,
    /// The accesses that work out its bounds.
    pub header: Range<Position>,
    /// All that repeats.
    pub body: Extent,
    /// The scalars that every iteration sets.
    pub always_sets: Vec<VariableId>,
    /// The scalars that every iteration changes by the same amount.
    pub inductions: Vec<VariableId>,
    /// Where the loops around it start.
    pub enclosing: Vec<Position>,
}

#[derive(Debug)]
pub struct Bounds {
    pub start: Poly,
    /// The last value that the index may take.
    pub limit: Poly,
    pub step: Poly,
    /// When the iteration with the loop's counter runs.
    pub runs: Fact,
}

pub struct Trace {
    pub atoms: Atoms,
    pub memory: Memory,
    pub accesses: Vec<Access>,
    /// With their lines.
    pub events: Vec<(Event, u32)>,
    pub contexts: Vec<Context>,
    /// By statement.
    pub extents: Vec<Extent>,
    pub loops: HashMap<StatementId, LoopTrace>,
    /// By label, the events that jump to it.
    pub jumps: Vec<Vec<usize>>,
    /// By label, the event that it is.
    pub labels: Vec<Option<usize>>,
    /// The accesses that each backward jump may repeat.
    pub cycles: Vec<Range<Position>>,
    /// The scalars at the routine's end.
    state: State,
}

/// What the second walk needs of the first.
struct Survey {
    accesses: Vec<Access>,
    events: Vec<(Event, u32)>,
    extents: Vec<Extent>,
    loops: HashMap<StatementId, LoopTrace>,
    jumps: Vec<Vec<usize>>,
}

struct Walker<'a> {
    routine: &'a Routine,
    trace: Trace,
    survey: Option<Survey>,
    context: ContextId,
    is_reachable: bool,
    /// By label, the jumps to it that have been passed.
    waiting: Vec<Vec<Point>>,
    /// The open loops: where each starts, and the index that nothing else may set.
    open_loops: Vec<(Position, Option<VariableId>)>,
    /// The targets of the assignments that are being evaluated, as they were.
    old_values: Vec<Poly>,
    line: u32,
}

impl Trace {
    pub fn new(routine: &Routine) -> Self {
        let Self { memory, accesses, events, extents, loops, jumps, .. } =
            Walker::run(routine, Memory::new(routine), None);
        let mut trace =
            Walker::run(routine, memory, Some(Survey { accesses, events, extents, loops, jumps }));
        trace.resolve_induction_variables();
        trace
    }

    /// From a context out to the root, which is left out.
    pub fn contexts_from(&self, context: ContextId) -> impl Iterator<Item = (ContextId, &Context)> {
        std::iter::successors(Some(context), |&id| Some(self.contexts[id].parent))
            .take_while(|&id| id > 0)
            .map(|id| (id, &self.contexts[id]))
    }

    pub fn common_context(&self, mut one: ContextId, mut other: ContextId) -> ContextId {
        while one != other {
            (one, other) = (self.contexts[one.max(other)].parent, one.min(other));
        }
        one
    }

    /// The line of a jump from elsewhere to a label among the events.
    pub fn entry_into(&self, events: &Range<usize>) -> Option<u32> {
        entry_into(&self.events, &self.jumps, events)
    }

    /// A scalar's value at the routine's end, and whether every path has set it.
    pub fn at_exit(&self, variable: VariableId) -> (&Poly, bool) {
        let slot = self.state.get(variable);
        (&slot.value, slot.defined_at > 0)
    }
}

fn entry_into(events: &[(Event, u32)], jumps: &[Vec<usize>], range: &Range<usize>) -> Option<u32> {
    events[range.clone()].iter().find_map(|(event, _)| {
        let Event::Label(label) = event else { return None };
        jumps[label.index()].iter().find(|source| !range.contains(source)).map(|&source| events[source].1)
    })
}

impl<'a> Walker<'a> {
    fn run(routine: &'a Routine, memory: Memory, survey: Option<Survey>) -> Trace {
        let mut atoms = Atoms::new(survey.is_some());
        let labels = routine.labels as usize;
        let trace = Trace {
            state: State::new(routine, &mut atoms),
            atoms,
            memory,
            accesses: Vec::with_capacity(survey.as_ref().map_or(0, |survey| survey.accesses.len())),
            events: Vec::new(),
            contexts: vec![Context {
                parent: 0,
                fact: Fact::TRUE,
                kind: ContextKind::Guard,
                opposite: None,
                returns: false,
            }],
            extents: vec![Extent::default(); routine.statements.len()],
            loops: HashMap::default(),
            jumps: vec![Vec::new(); labels],
            labels: vec![None; labels],
            cycles: Vec::new(),
        };
        let mut walker = Self {
            routine,
            trace,
            survey,
            context: 0,
            is_reachable: true,
            waiting: vec![Vec::new(); labels],
            open_loops: Vec::new(),
            old_values: Vec::new(),
            line: 0,
        };
        walker.sequence(&routine.body);
        walker.reach(Label::RETURN);
        walker.trace
    }

    /// An empty extent at the present point.
    fn here(&self) -> Extent {
        let (access, event) = (self.trace.accesses.len(), self.trace.events.len());
        Extent { accesses: access..access, events: event..event }
    }

    fn note(&mut self, event: Event) {
        self.trace.events.push((event, self.line));
    }

    fn assume(&mut self, fact: Fact, kind: ContextKind) {
        self.trace.contexts.push(Context {
            parent: self.context,
            fact,
            kind,
            opposite: None,
            returns: false,
        });
        self.context = self.trace.contexts.len() - 1;
    }
}
