//! Walks loops, and finds their induction variables.

use foldhash::HashMap;

use super::places::locate;
use super::state::Slot;
use super::{Bounds, ContextKind, LoopTrace, Manner, Nature, Part, Root, Trace, Walker, entry_into};
use crate::algebra::{Atom, Fact, Poly};
use crate::ir::{Counting, Direction, Loop, Operator, StatementId, Type, VariableId};

const COUNTER: Type = Type::Integer { bits: 64, is_signed: false };

/// A scalar that the loop may change.
struct Changing {
    variable: VariableId,
    before: Slot,
    at_top: Poly,
}

impl Walker<'_> {
    pub(super) fn repeat(&mut self, id: StatementId, repeated: &Loop) {
        let (line, header_start) = (self.line, self.trace.accesses.len());
        self.sequence(&repeated.control[0]);
        let header = repeated.counting.as_ref().map(|counting| {
            let start = self.value(&counting.start);
            let once = (counting.direction == Direction::OfStep).then(|| self.limit_and_step(counting));
            self.set_index(counting.index, Some(start.clone()));
            (counting, start, once)
        });
        let (outside, was_reachable) = (self.context, self.is_reachable);
        let counter = self.trace.atoms.fresh(Nature::Counter, COUNTER, None);
        let top = self.here();
        let (changing, is_regular) = self.enter(id);
        self.assume(Fact::Nonnegative(counter.into()), ContextKind::Repeated);

        let (mut header_end, mut protected) = (top.accesses.start, None);
        let counting = header.map(|(counting, start, once)| {
            let (limit, step) = once.unwrap_or_else(|| self.limit_and_step(counting));
            header_end = self.trace.accesses.len();
            let is_steady =
                self.trace.atoms.is_invariant(&step, counter) && !self.may_disturb_index(id, counting);
            let bounds = self.bounds(counting, counter, [start, limit, step]);
            let index = Poly::from(counter) * &bounds.step + &bounds.start;
            if is_regular && is_steady {
                self.assume(bounds.runs.clone(), ContextKind::Counted(counter));
                protected = Some(counting.index);
            }
            self.set_index(counting.index, protected.map(|_| index));
            bounds
        });
        let inside = self.context;
        let enclosing = self.open_loops.iter().map(|open| open.0).collect();
        self.open_loops.push((top.accesses.start, protected));
        self.sequence(&repeated.control[1]);
        self.sequence(&repeated.body);
        self.reach(repeated.next);
        self.sequence(&repeated.control[2]);
        self.open_loops.pop();
        self.line = line;

        let body = top.to(&self.here());
        let is_set = |variable: &VariableId| self.trace.state.get(*variable).defined_at > body.accesses.start;
        let always_sets = changing.iter().map(|scalar| scalar.variable).filter(is_set).collect();
        let trips =
            counting.as_ref().filter(|_| protected.is_some()).and_then(|bounds| self.trips(bounds, counter));
        let inductions = self.leave(id, changing, counter, trips.as_ref(), is_regular);
        self.is_reachable = repeated.counting.is_some() && (was_reachable || !is_regular);
        if let Some((header, bounds)) = repeated.counting.as_ref().zip(counting.as_ref()) {
            self.set_index(header.index, trips.map(|trips| trips * &bounds.step + &bounds.start));
        }
        self.reach(repeated.exit);
        self.context = if is_regular { outside } else { 0 };
        let header = header_start..header_end;
        self.trace.loops.insert(
            id,
            LoopTrace {
                counter,
                counting,
                outside,
                inside,
                header,
                body,
                always_sets,
                inductions,
                enclosing,
            },
        );
    }

    fn limit_and_step(&mut self, counting: &Counting) -> (Poly, Poly) {
        (self.value(&counting.limit), self.value(&counting.step))
    }

    fn set_index(&mut self, index: VariableId, value: Option<Poly>) {
        let value =
            value.filter(|value| !value.is_lost()).unwrap_or_else(|| self.opaque(self.routine[index].ty));
        let place = self.routine.place(index);
        let location = self.location(&place);
        self.write(&place, location, Some(value), Manner::Header);
    }

    /// Fortran forbids a callee to set the index. C does not.
    fn may_disturb_index(&self, id: StatementId, counting: &Counting) -> bool {
        let Some(survey) = &self.survey else { return false };
        let surveyed = &survey.loops[&id];
        // The header's own store comes first.
        let body = &survey.accesses[surveyed.header.end + 1..surveyed.body.accesses.end];
        body.iter().any(|access| {
            access.is_write
                && (access.is_certain || counting.direction != Direction::OfStep)
                && self.trace.memory.scalars[access.region].contains(&counting.index)
        })
    }

    /// Forgets what earlier iterations may have changed. Also says whether the top is the only way in.
    fn enter(&mut self, id: StatementId) -> (Vec<Changing>, bool) {
        let Some(survey) = &self.survey else { return (Vec::new(), true) };
        let body = survey.loops[&id].body.clone();
        let is_regular = entry_into(&survey.events, &survey.jumps, &body.events).is_none();
        if !is_regular {
            self.forget_everything();
        }
        let changes = self.trace.state.changes();
        self.forget_writes(body.accesses);
        let changing = self.trace.state.replaced_since(changes).iter().map(|(variable, before)| Changing {
            variable: *variable,
            before: before.clone(),
            at_top: self.trace.state.get(*variable).value.clone(),
        });
        (changing.collect(), is_regular)
    }

    /// Gives the scalars the values that they have once the trips are over. Returns the induction variables.
    fn leave(
        &mut self,
        id: StatementId,
        changing: Vec<Changing>,
        counter: Atom,
        trips: Option<&Poly>,
        is_regular: bool,
    ) -> Vec<VariableId> {
        let mut inductions = Vec::new();
        let Some(body) = self.survey.as_ref().map(|survey| survey.loops[&id].body.accesses.clone()) else {
            return inductions;
        };
        let at_end: Vec<Slot> =
            changing.iter().map(|scalar| self.trace.state.get(scalar.variable).clone()).collect();
        let goes_round = self.is_reachable && is_regular;
        let has_run = goes_round && trips.and_then(Poly::as_constant).is_some_and(|trips| trips > 0);
        self.forget_writes(body);
        for (Changing { variable, before, at_top }, at_end) in changing.into_iter().zip(at_end) {
            let increment = &at_end.value - &at_top;
            let mut value = self.trace.state.get(variable).value.clone();
            if goes_round && self.trace.atoms.is_invariant(&increment, counter) {
                inductions.push(variable);
                let after = |count: &Poly| count.clone() * &increment + &before.value;
                self.trace
                    .atoms
                    .resolutions
                    .extend(at_top.atoms().map(|atom| (atom, after(&counter.into()))));
                value = trips.map(after).filter(|value| !value.is_lost()).unwrap_or(value);
            }
            let defined_at = if has_run { at_end.defined_at } else { before.defined_at };
            self.trace.state.set(variable, Slot { value, defined_at });
        }
        inductions
    }

    fn bounds(&mut self, counting: &Counting, counter: Atom, [start, mut limit, step]: [Poly; 3]) -> Bounds {
        let mut first = start.clone();
        if let Direction::Compared { is_up, is_inclusive, is_unsigned } = counting.direction {
            if is_unsigned {
                (first, limit) = (self.natural(first), self.natural(limit));
            }
            limit = limit + i64::from(!is_inclusive) * if is_up { -1 } else { 1 };
        }
        let index = Poly::from(counter) * &step + &first;
        let [up, down] = [Fact::at_most(&index, &limit), Fact::at_most(&limit, &index)];
        let runs = match (counting.direction, step.as_constant()) {
            (Direction::Compared { is_up: true, .. }, _) | (Direction::OfStep, Some(1..)) => up,
            (Direction::Compared { .. }, _) | (Direction::OfStep, Some(_)) => down,
            (Direction::OfStep, None) => Fact::Any(vec![
                Fact::All(vec![Fact::positive(&step), up]),
                Fact::All(vec![Fact::negative(&step), down]),
            ]),
        };
        Bounds { start, limit, step, runs }
    }

    fn trips(&mut self, bounds: &Bounds, counter: Atom) -> Option<Poly> {
        // With an unsigned start that may have wrapped around, `runs` is not about `start`.
        let distance = &bounds.limit - &bounds.start;
        let step = bounds.step.as_constant().filter(|&step| step != 0)?;
        let steps_left = (distance.clone() - &(Poly::from(counter) * &bounds.step)) * &step.signum().into();
        if !self.trace.atoms.is_invariant(&distance, counter) || bounds.runs != Fact::Nonnegative(steps_left)
        {
            return None;
        }
        let quotient = self.operate(&Operator::Divide, Type::INTEGER, vec![distance + step, step.into()]);
        Some(self.operate(&Operator::Maximum, Type::INTEGER, vec![quotient, 0.into()]))
    }
}

impl Trace {
    /// Puts each induction variable's formula in place of the atom that it had at the top of its loop.
    pub(super) fn resolve_induction_variables(&mut self) {
        let mut resolutions = std::mem::take(&mut self.atoms.resolutions);
        resolutions.sort_unstable();
        let mut formulas: HashMap<Atom, Poly> = HashMap::default();
        for (atom, formula) in resolutions {
            let formula = formula.substitute(|other| formulas.get(&other).cloned());
            formulas.extend((!formula.is_lost()).then_some((atom, formula)));
        }
        if formulas.is_empty() {
            return;
        }
        let resolve = |value: &Poly| value.substitute(|atom| formulas.get(&atom).cloned());
        for access in &mut self.accesses {
            if let Root::Pointee(pointer) = access.location.root
                && let Some(formula) = formulas.get(&pointer)
            {
                access.location = locate(&self.atoms, formula, std::mem::take(&mut access.location.parts));
            }
            for part in &mut access.location.parts {
                if let Part::At(subscript) = part {
                    *subscript = resolve(subscript);
                }
            }
        }
        let mut facts: Vec<_> = self.contexts.iter_mut().map(|context| &mut context.fact).collect();
        for bounds in self.loops.values_mut().filter_map(|repeated| repeated.counting.as_mut()) {
            [&mut bounds.start, &mut bounds.limit, &mut bounds.step]
                .into_iter()
                .for_each(|end| *end = resolve(end));
            facts.push(&mut bounds.runs);
        }
        facts.into_iter().chain(self.atoms.definitions_mut()).for_each(|fact| *fact = fact.map(&resolve));
    }
}
