//! Jumps, the places where they land, and conditions.

use highwater_fusion::ir::Name;

use super::memory::Memory;
use super::{Mark, Walk, Walked};
use crate::spoc::freia::trace::Event;
use crate::spoc::freia::value::Value;

#[derive(Clone, PartialEq)]
pub enum Target {
    Break,
    Continue,
    Return,
    Label(Name),
    /// A statement of a `switch`, by its place.
    Case(usize),
    Else,
    /// Of an `if`, or of a loop that is made with `goto`.
    End,
}

/// A jump that has not landed.
pub struct Route {
    pub target: Target,
    pub line: u32,
    event: usize,
    memory: Memory,
}

impl Walk<'_> {
    pub(super) fn jump(&mut self, target: Target) {
        self.fork(target);
        if let (true, Some(Event::Jump { is_conditional, .. })) =
            (self.is_reachable, self.trace.events.last_mut())
        {
            *is_conditional = false;
        }
        self.is_reachable = false;
    }

    /// A jump that may or may not be taken.
    pub(super) fn fork(&mut self, target: Target) {
        if self.is_reachable {
            let (event, memory) = (self.trace.events.len(), self.snapshot());
            self.routes.push(Route { target, line: self.line, event, memory });
            self.emit(Event::Jump { to: event, is_conditional: true, moves: Vec::new() });
        }
    }

    /// Lands the jumps to `target` that were made since the mark. They were taken if `condition` held.
    pub(super) fn land(&mut self, target: &Target, mark: Mark, condition: Option<&Value>) {
        let first = mark.routes.min(self.routes.len());
        let routes: Vec<_> = self.routes.extract_if(first.., |route| route.target == *target).collect();
        let label = self.trace.events.len();
        let is_straight = !self.is_reachable && matches!(&routes[..], [only] if only.event + 1 == label);
        let needs_label = !is_straight && !routes.is_empty();
        for route in routes {
            let joined = if self.is_reachable {
                self.join(&route.memory, mark, condition)
            } else {
                (self.memory, self.is_reachable) = (route.memory, true);
                Vec::new()
            };
            match &mut self.trace.events[route.event] {
                event if is_straight => (*event, self.counts.jumps) = (Event::Nothing, self.counts.jumps - 1),
                Event::Jump { to, moves, .. } => (*to, *moves) = (label, joined),
                _ => {}
            }
        }
        if needs_label {
            self.emit(Event::Label);
        }
    }

    /// Notes that what was walked since the mark has one way in and one way out, if it has.
    pub(super) fn close_region(&mut self, mark: Mark) {
        if self.is_reachable && self.routes.len() == mark.routes && self.counts.jumps > mark.counts.jumps {
            self.trace.regions.push(mark.events..self.trace.events.len());
        }
    }

    pub(super) fn branch(
        &mut self,
        condition: &Value,
        if_so: impl FnOnce(&mut Self) -> Walked<Value>,
        if_not: impl FnOnce(&mut Self) -> Walked<Value>,
    ) -> Walked<Value> {
        if let Some(holds) = condition.truth() {
            return if holds { if_so(self) } else { if_not(self) };
        }
        let mark = self.mark();
        self.reads.extend(condition.measures());
        self.fork(Target::Else);
        let first = if_so(self)?;
        self.jump(Target::End);
        self.land(&Target::Else, mark, None);
        let second = if_not(self)?;
        self.land(&Target::End, mark, Some(condition));
        self.close_region(mark);
        if first == second {
            return Ok(first);
        }
        Ok(self.or_opaque(condition.choice(&first, &second), &[&first, &second]))
    }
}
