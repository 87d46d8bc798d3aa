//! Check: whether two loops have the form that fusion needs.

use crate::algebra::{Answer, Atom, Fact, Poly};
use crate::couple::{Couple, Member, exit_from};
use crate::ir::{Direction, Label, Routine, Storage};
use crate::safe::describe;
use crate::trace::{Access, Event, Manner, Root, Trace};
use crate::{Reason, Verdict};

/// What a loop holds that fusion cannot carry.
pub fn obstacle(
    routine: &Routine,
    trace: &Trace,
    member: &Member,
    is_first: bool,
) -> Option<(Reason, String)> {
    let (body, line) = (&member.trace.body, member.line);
    if let Some(doubt) = &member.source.obstacle {
        return Some((doubt.reason, format!("the loop at line {line} {}", doubt.message)));
    }
    if let Some((label, at)) = exit_from(trace, body) {
        let verb = if label == Label::RETURN { "returns or stops inside" } else { "jumps out of" };
        return Some((Reason::JumpOut, format!("line {at} {verb} the loop at line {line}")));
    }
    // The first loop keeps its header, and so its label.
    let entered = if is_first { &body.events } else { &trace.extents[member.id.index()].events };
    if let Some(at) = trace.entry_into(entered) {
        return Some((Reason::JumpIn, format!("line {at} jumps into the loop at line {line}")));
    }
    let is_cycle =
        |(event, _): &&(Event, u32)| matches!(event, Event::Jump(label) if *label == member.source.next);
    if let Some((_, at)) = trace.events[body.events.clone()].iter().find(is_cycle).filter(|_| is_first) {
        return Some((
            Reason::Cycle,
            format!(
                "line {at} ends an iteration of the loop at line {line}, and would skip the appended body"
            ),
        ));
    }
    let index = member.header.index;
    let write = index_writes(trace, member)
        .find(|write| write.is_certain && write.location.root == Root::Variable(index))?;
    Some((
        Reason::IndexWritten,
        format!("line {} sets `{}`, the index of the loop at line {line}", write.line, routine[index].name),
    ))
}

/// The body's accesses that may set the index.
fn index_writes<'a>(trace: &'a Trace, member: &Member) -> impl Iterator<Item = &'a Access> {
    let (index, own_store) = (member.header.index, member.trace.header.end);
    let body = trace.accesses[own_store + 1..member.trace.body.accesses.end].iter();
    body.filter(move |access| access.is_write && trace.memory.scalars[access.region].contains(&index))
}

impl Couple<'_> {
    /// Whether both run over the same values in the same order. Notes what that rests on.
    pub fn compare_iterations(&mut self) -> Result<(), Verdict> {
        let (first, second) = (&self.first, &self.second);
        let question = self.question(Vec::new());
        let doubt = |access: &Access, what: &str| {
            Verdict::new(
                0,
                Reason::BoundMayChange,
                format!("{}, which may change {what}", describe(&question, access)),
            )
        };
        let mut found = None;
        for member in [first, second] {
            let is_visible = |access: &&Access| {
                access.is_write && access.manner != Manner::Header && !self.is_temporary(access)
            };
            let effect = self.trace.accesses[member.trace.header.clone()].iter().find(is_visible);
            found = found.or(effect.map(|effect| doubt(effect, "more than a bound")));
            let disturbance =
                index_writes(self.trace, member).find(|_| member.header.direction != Direction::OfStep);
            found = found.or(disturbance.map(|write| doubt(write, "the index")));
        }
        if !self.have_equal_values() {
            let is_spelled_alike = first.header.spelling == second.header.spelling
                && self.header_variables(first) == self.header_variables(second);
            match (is_spelled_alike || self.differ_only_by_time()).then(|| self.write_to_bounds()).flatten() {
                Some((write, true)) => {
                    let message = format!(
                        "{}, so a bound changes between the loops at lines {} and {}",
                        describe(&question, write),
                        first.line,
                        second.line
                    );
                    return Err(Verdict::new(-4, Reason::BoundChanges, message));
                }
                Some((write, false)) => found = found.or(Some(doubt(write, "a bound"))),
                None if is_spelled_alike => {}
                _ => {
                    let reason = if first.bounds.step == second.bounds.step {
                        Reason::BoundsDiffer
                    } else {
                        Reason::StepsDiffer
                    };
                    let [one, other] = [first, second]
                        .map(|member| format!("line {} counts `{}`", member.line, member.header.spelling));
                    return Err(Verdict::new(-4, reason, format!("{one}, but {other}")));
                }
            }
            let [one, other] = [first, second]
                .map(|member| [&member.bounds.start, &member.bounds.limit, &member.bounds.step]);
            let is_steady = |pair: &(&Poly, &Poly)| found.is_none() && pair.0 != pair.1;
            self.equalities =
                one.into_iter().zip(other).filter(is_steady).map(|(a, b)| Fact::equal(a, b)).collect();
        }
        self.doubt = found;
        Ok(())
    }

    fn have_equal_values(&self) -> bool {
        let (first, second) = (self.first.bounds, self.second.bounds);
        let is_steady = |member: &Member| {
            [&member.bounds.limit, &member.bounds.step]
                .iter()
                .all(|value| self.trace.atoms.is_invariant(value, member.trace.counter))
        };
        let counter = self.first.counter();
        let runs = second.runs.map(&|value| {
            value.substitute(|atom| (atom == self.second.trace.counter).then(|| counter.clone()))
        });
        let is_impossible =
            |fact| self.question(Vec::new()).solve(vec![fact], self.second.trace.outside, 0) == Answer::No;
        let are_equal = |one: &Poly, other| {
            one == other && !one.is_lost() || is_impossible(Fact::equal(one, other).negated())
        };
        let only = |one: &Fact, other: &Fact| {
            Fact::All(vec![Fact::Nonnegative(counter.clone()), one.clone(), other.negated()])
        };
        is_steady(&self.first)
            && is_steady(&self.second)
            && are_equal(&first.start, &second.start)
            && are_equal(&first.step, &second.step)
            && (first.runs == runs && first.limit == second.limit
                || is_impossible(Fact::Any(vec![only(&first.runs, &runs), only(&runs, &first.runs)])))
    }

    /// Whether the bounds would be equal if no variable had changed.
    fn differ_only_by_time(&self) -> bool {
        let timeless = |member: &Member| {
            let at_entry = |atom: Atom| self.trace.atoms[atom].variable.map(|id| Atom(id.0).into());
            [&member.bounds.start, &member.bounds.limit, &member.bounds.step]
                .map(|value| value.substitute(at_entry))
        };
        timeless(&self.first) == timeless(&self.second)
    }

    fn is_temporary(&self, access: &Access) -> bool {
        matches!(access.location.root, Root::Variable(id) if self.routine[id].storage == Storage::Temporary)
    }

    fn header_reads(&self, member: &Member) -> impl Iterator<Item = &Access> {
        self.trace.accesses[member.trace.header.clone()]
            .iter()
            .filter(|access| !access.is_write && !self.is_temporary(access))
    }

    fn header_variables(&self, member: &Member) -> Vec<Option<crate::ir::VariableId>> {
        let named = self.header_reads(member).map(|read| read.variable);
        named.filter(|id| id.is_none_or(|id| self.routine[id].storage != Storage::Temporary)).collect()
    }

    /// A write that may change what a header reads, and whether it surely does.
    fn write_to_bounds(&self) -> Option<(&Access, bool)> {
        let (first, second) = (self.first.trace, self.second.trace);
        let end = if self.second.header.direction == Direction::OfStep {
            second.header.end - 1
        } else {
            second.body.accesses.end
        };
        let question = self.question(Vec::new()).in_any_iterations();
        let mut possible = None;
        for write in self.trace.accesses[first.header.start..end].iter().filter(|access| access.is_write) {
            for read in self
                .header_reads(&self.first)
                .chain(self.header_reads(&self.second))
                .filter(|read| question.may_meet(write, read))
            {
                if write.is_certain && write.location == read.location && write.location.is_exact() {
                    return Some((write, true));
                }
                possible.get_or_insert((write, false));
            }
        }
        possible
    }
}
