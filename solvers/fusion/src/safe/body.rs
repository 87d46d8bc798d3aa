//! What a loop's body, or a single statement, needs from before it and leaves behind.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use crate::algebra::{Answer, Atom, Fact, Poly};
use crate::dependence::Question;
use crate::trace::{
    Access, ContextKind, Event, Extent, Location, LoopTrace, Manner, Nature, Origin, Part, Position, Root,
    Trace,
};

/// Of the writes that may cover a read, only the nearest are tried.
const COVERING_WRITES: usize = 12;

pub struct Body<'a> {
    trace: &'a Trace,
    pub extent: Extent,
    /// The loop, if it is one.
    pub repeated: Option<&'a LoopTrace>,
    /// Its accesses by object, without repeats, and without reads of scalars that it has just set.
    pub groups: Vec<Vec<Use<'a>>>,
    has_jumps: bool,
    unknown_calls: Vec<&'a Manner>,
}

pub struct Use<'a> {
    pub access: &'a Access,
    pub position: Position,
    is_covered: OnceCell<bool>,
}

impl<'a> Body<'a> {
    pub fn new(
        trace: &'a Trace,
        extent: Extent,
        repeated: Option<&'a LoopTrace>,
        keep: impl Fn(&Access) -> bool,
    ) -> Self {
        let (mut groups, mut group_of, mut seen) =
            (Vec::<Vec<Use>>::new(), HashMap::default(), HashSet::default());
        for position in extent.accesses.clone() {
            let access = &trace.accesses[position];
            let is_needed = access.is_write || access.defined_at <= extent.accesses.start;
            let key = (
                &access.location,
                access.context,
                access.is_write,
                access.is_certain,
                &access.fold,
                &access.stored,
            );
            if is_needed && keep(access) && seen.insert((access.region, key)) {
                let group = *group_of.entry((access.region, access.location.root)).or_insert(groups.len());
                groups.resize_with(groups.len().max(group + 1), Vec::new);
                groups[group].push(Use { access, position, is_covered: OnceCell::new() });
            }
        }
        // Of equal doubts, one about output is the easiest to see.
        groups.sort_by_key(|group| group[0].access.location.root != Root::Stream);
        let has_jumps =
            trace.events[extent.events.clone()].iter().any(|(event, _)| matches!(event, Event::Jump(_)));
        let reaches_world =
            |access: &&Access| trace.memory.regions[access.region].targets.origins[..] == [Origin::World];
        let unknown_calls = trace.accesses[extent.accesses.clone()]
            .iter()
            .filter(reaches_world)
            .map(|call| &call.manner)
            .collect();
        Self { trace, extent, repeated, groups, has_jumps, unknown_calls }
    }

    pub fn uses(&self) -> impl Iterator<Item = &Use<'a>> + Clone {
        self.groups.iter().flatten()
    }

    /// The pairs of uses, one a write, whose objects may overlap.
    pub fn rivals<'s>(
        &'s self,
        later: &'s Self,
        question: &'s Question,
    ) -> impl Iterator<Item = (&'s Use<'a>, &'s Use<'a>)> {
        let groups =
            self.groups.iter().flat_map(move |ours| later.groups.iter().map(move |theirs| (ours, theirs)));
        let writer = |group: &'s [Use<'a>]| group.iter().find(|found| found.access.is_write);
        let may_clash = move |(ours, theirs): &(&'s Vec<Use<'a>>, &'s Vec<Use<'a>>)| {
            (writer(ours).or(writer(theirs)).is_some())
                && question.may_share_object(ours[0].access, writer(theirs).unwrap_or(&theirs[0]).access)
        };
        let pairs = groups
            .filter(may_clash)
            .flat_map(|(ours, theirs)| ours.iter().flat_map(move |a| theirs.iter().map(move |b| (a, b))));
        pairs.filter(|(a, b)| a.access.is_write || b.access.is_write)
    }

    /// Whether a call of which nothing is known makes the access.
    pub fn is_by_unknown_call(&self, access: &Access) -> bool {
        self.unknown_calls.contains(&&access.manner)
    }

    /// The writes of the same object that come before a use, the nearest first.
    pub fn earlier_writes<'s>(&'s self, later: &'s Use) -> impl Iterator<Item = &'a Access> {
        let earlier = self.trace.accesses[self.extent.accesses.start..later.position].iter().rev();
        earlier.filter(|write| {
            write.is_write && write.fold.is_none() && write.location.root == later.access.location.root
        })
    }

    /// Whether it is a read of what this same run of the body has written.
    pub fn is_covered(&self, read: &Use, question: &Question) -> bool {
        *read.is_covered.get_or_init(|| {
            if read.access.is_write || self.has_jumps || read.access.location.root == Root::Unknown {
                return false;
            }
            let covers = self.earlier_writes(read).filter_map(|write| self.cover(write, read.access));
            let misses: Vec<Fact> = covers.take(COVERING_WRITES).map(|covers| covers.negated()).collect();
            let within_one_run = Question { renames: false, given: Vec::new(), ..*question };
            !misses.is_empty() && within_one_run.solve(misses, read.access.context, 0) == Answer::No
        })
    }

    /// A condition under which some instance of the write has set all that the read reads.
    fn cover(&self, write: &Access, read: &Access) -> Option<Fact> {
        if !write.is_certain
            || !write.location.is_exact()
            || write.location.parts.len() > read.location.parts.len()
        {
            return None;
        }
        let (atoms, common) = (&self.trace.atoms, self.trace.common_context(write.context, read.context));
        let (mut conditions, mut counters, mut loops) = (Vec::new(), Vec::new(), 0);
        for (_, context) in self.trace.contexts_from(write.context).take_while(|(id, _)| *id > common) {
            conditions.push(context.fact.clone());
            match context.kind {
                ContextKind::Counted(counter) => counters.push(counter),
                ContextKind::Repeated => loops += 1,
                ContextKind::Guard => {}
            }
        }
        let first_private = counters.iter().min().copied().filter(|_| loops == counters.len());
        if loops > 0 && first_private.is_none() {
            return None;
        }
        for atom in write.location.atoms().filter(|&atom| atoms[atom].nature == Nature::Counter) {
            if let Some(section) = &atoms[atom].definition {
                conditions.push(section.clone());
                counters.push(atom);
            }
        }
        let mut differences = Vec::new();
        for parts in write.location.parts.iter().zip(&read.location.parts) {
            match parts {
                (Part::At(written), Part::At(wanted)) => differences.push(written - wanted),
                (written, wanted) if written == wanted => {}
                _ => return None,
            }
        }
        let is_unknown = |atom: &Atom| {
            first_private.is_some_and(|first| atoms.varies(*atom, first)) && !counters.contains(atom)
        };
        if conditions.iter().flat_map(Fact::atoms).chain(write.location.atoms()).any(|atom| is_unknown(&atom))
        {
            return None;
        }
        // Each of the write's own counters takes the value that a subscript asks for, or else its first.
        let mut covers = Fact::All(conditions);
        for counter in counters {
            let solve = |difference: &Poly| {
                let (factor, rest) = difference.divide_by(counter);
                factor.as_constant().filter(|factor| factor.abs() == 1).map(|factor| rest * &(-factor).into())
            };
            let value = differences.iter().find_map(solve).unwrap_or_default();
            let put = |poly: &Poly| poly.substitute(|atom| (atom == counter).then(|| value.clone()));
            (covers, differences) = (covers.map(&put), differences.iter().map(put).collect());
        }
        Some(Fact::All(differences.into_iter().map(Fact::Zero).chain([covers]).collect()))
    }

    /// Whether the body reads, from before its own run, anything that the write may set.
    pub fn needs(&self, write: &Access, question: &Question) -> bool {
        let anywhere = question.in_any_iterations();
        let mut reads = self.uses().filter(|read| !read.access.is_write);
        reads.any(|read| anywhere.may_meet(write, read.access) && !self.is_covered(read, question))
    }

    /// Whether every iteration in which the write happens is followed by one that reads this location.
    pub fn reads_again(&self, location: &Location, write: &Access) -> bool {
        let mut own = self
            .repeated
            .into_iter()
            .flat_map(|repeated| &self.trace.accesses[repeated.body.accesses.clone()]);
        let is_around =
            |read: &Access| self.trace.common_context(read.context, write.context) == read.context;
        own.any(|read| {
            !read.is_write && read.location == *location && is_around(read) && self.always_repeats(read)
        })
    }

    /// Whether the loop's last iteration reaches again all that this access ever reached.
    pub fn always_repeats(&self, access: &Access) -> bool {
        let Some(repeated) = self.repeated else { return false };
        if access.is_write
            && matches!(access.location.root, Root::Variable(id) if repeated.always_sets.contains(&id))
        {
            return true;
        }
        let atoms = &self.trace.atoms;
        let inner = self.trace.contexts_from(access.context);
        let inner = inner.take_while(|(id, _)| *id > repeated.inside);
        let used = atoms.with_definitions(
            inner.flat_map(|(_, context)| context.fact.atoms()).chain(access.location.atoms()),
        );
        let repeats = |atom| {
            !atoms.varies(atom, repeated.counter)
                || atom != repeated.counter && atoms[atom].nature == Nature::Counter
        };
        access.is_certain
            && access.location.is_exact()
            && access.location.root != Root::Stream
            && !self.has_jumps
            && used.into_iter().all(repeats)
    }
}
