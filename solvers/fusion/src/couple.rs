//! Two counted loops of one sequence, with all that is known of them. Every question is a method of this.

use std::cell::OnceCell;

use crate::Verdict;
use crate::algebra::{Fact, Poly};
use crate::dependence::Question;
use crate::ir::{Counting, Label, Loop, Mention, Routine, Span, StatementId, VariableId};
use crate::safe::body::Body;
use crate::trace::{Bounds, Event, Extent, Liveness, LoopTrace, Position, Trace};

pub struct Couple<'a> {
    pub routine: &'a Routine,
    pub trace: &'a Trace,
    pub liveness: &'a Liveness,
    pub first: Member<'a>,
    pub second: Member<'a>,
    /// The statements of the sequence before the first loop.
    pub above: &'a [StatementId],
    pub between: &'a [StatementId],
    /// That bounds are equal, where their atoms do not show it.
    pub equalities: Vec<Fact>,
    /// Why the two might not run the same iterations after all.
    pub doubt: Option<Verdict>,
    pub bodies: OnceCell<[Body<'a>; 2]>,
}

/// One of the loops.
pub struct Member<'a> {
    pub id: StatementId,
    pub line: u32,
    pub source: &'a Loop,
    pub header: &'a Counting,
    pub trace: &'a LoopTrace,
    pub bounds: &'a Bounds,
}

impl<'a> Member<'a> {
    /// `None` unless the statement is a counted loop.
    pub fn new(routine: &'a Routine, trace: &'a Trace, id: StatementId) -> Option<Self> {
        let (source, trace) = (routine[id].written_loop()?, trace.loops.get(&id)?);
        Some(Self {
            id,
            line: routine[id].line,
            source,
            header: source.counting.as_ref()?,
            trace,
            bounds: trace.counting.as_ref()?,
        })
    }

    pub fn counter(&self) -> Poly {
        self.trace.counter.into()
    }

    pub fn body_span(&self) -> Span {
        self.source.body_span.unwrap_or_default()
    }
}

/// The first jump among the events that leaves them, with its line.
pub fn exit_from(trace: &Trace, extent: &Extent) -> Option<(Label, u32)> {
    let events = &trace.events[extent.events.clone()];
    let is_inside = |label: Label| trace.labels[label.index()].is_some_and(|at| extent.events.contains(&at));
    events.iter().find_map(|(event, line)| match *event {
        Event::Jump(label) if !is_inside(label) => Some((label, *line)),
        _ => None,
    })
}

impl<'a> Couple<'a> {
    /// From the first header to the end of the second loop.
    pub fn extent(&self) -> Extent {
        self.trace.extents[self.first.id.index()].to(&self.trace.extents[self.second.id.index()])
    }

    pub fn question(&self, mut given: Vec<Fact>) -> Question<'a> {
        given.extend(self.equalities.iter().cloned());
        let LoopTrace { outside, counter: first_varying, .. } = *self.first.trace;
        Question { routine: self.routine, trace: self.trace, outside, first_varying, renames: false, given }
    }

    pub fn is_live(&self, variable: VariableId, at: Position) -> bool {
        self.liveness.is_live(self.routine, self.trace, variable, at, &self.first.trace.enclosing)
    }

    pub fn mentions(&self, span: Span) -> &'a [Mention] {
        let [start, end] = [span.start, span.end]
            .map(|at| self.routine.mentions.partition_point(|used| used.span.start < at));
        &self.routine.mentions[start..end.max(start)]
    }
}
