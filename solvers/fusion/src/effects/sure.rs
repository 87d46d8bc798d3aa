//! What a callee does for sure, whatever its options: it reaches the first element of an array, or prints.
//!
//! A summary lists all that a call *may* do, which is enough to prove a pair safe. To show that a pair is
//! not safe takes something that the call *does*. Here that means: on every path that does not return
//! early, for some data, and under conditions on the arguments that each caller can test.

use std::collections::BTreeMap;

use super::summary::Summariser;
use super::{Effects, Object, Reach};
use crate::algebra::{Atom, Fact, Poly};
use crate::ir::{Expr, Language, Storage, VariableId};
use crate::trace::{Access, ContextId, ContextKind, Nature, Part, Root};

#[derive(Clone, Debug)]
pub enum Sure {
    /// Of the first element.
    Reach(Reach),
    /// Input or output, on this unit.
    Stream(Expr),
}

/// Conditions on the parameters, as in a [`super::Formula`].
pub type Gates = Vec<Fact>;

impl Summariser<'_> {
    pub(super) fn sure_effects(&self, effects: &Effects) -> Vec<(Sure, Gates)> {
        let (accesses, mut sure) = (&self.trace.accesses, Vec::new());
        for (position, &id) in self.routine.parameters.iter().enumerate() {
            let (object, root) = match self.routine.language {
                Language::C => (Object::Pointee(position), Root::Pointee(Atom(id.0))),
                Language::Fortran => (Object::Argument(position), Root::Variable(id)),
            };
            let Some(first) = self.first_subscripts(id) else { continue };
            for is_write in [false, true] {
                let Some(known) = effects
                    .reaches
                    .iter()
                    .find(|reach| (&reach.object, reach.is_write) == (&object, is_write))
                else {
                    continue;
                };
                let own = accesses
                    .iter()
                    .filter(|access| access.location.root == root && access.is_write == is_write);
                let gates =
                    self.sure_gates(own.filter_map(|access| Some((access, self.gates_for(access, &first)?))));
                let parts = first.iter().map(|&lower| Some(Part::At(lower.into()))).collect();
                sure.extend(gates.map(|gates| {
                    (Sure::Reach(Reach { parts, is_certain: true, fold: None, ..known.clone() }), gates)
                }));
            }
        }
        let unit_of = |access: &Access| {
            let unit =
                access.location.subscripts().next().filter(|_| access.location.root == Root::Stream)?;
            unit.as_constant()
                .map(Expr::Integer)
                .or_else(|| self.trace.atoms[unit.atoms().next()?].text.clone().map(Expr::Constant))
        };
        if let Some(unit) = accesses.iter().find_map(unit_of) {
            let on_unit = accesses.iter().filter(|access| unit_of(access).as_ref() == Some(&unit));
            let gates = self.sure_gates(on_unit.map(|access| (access, Vec::new())));
            sure.extend(gates.map(|gates| (Sure::Stream(unit), gates)));
        }
        sure
    }

    /// Of an array or pointer parameter.
    fn first_subscripts(&self, id: VariableId) -> Option<Vec<i64>> {
        match &self.routine[id].dimensions[..] {
            [] => (self.routine.language == Language::C).then(|| vec![0]),
            dimensions => dimensions.iter().map(|dimension| dimension.lower.as_constant()).collect(),
        }
    }

    /// The gates under which an access is to the element with these subscripts, unless it never is.
    fn gates_for(&self, access: &Access, first: &[i64]) -> Option<Gates> {
        let mut gates = Vec::new();
        (access.is_certain && access.location.parts.len() == first.len()).then_some(())?;
        for (part, lower) in access.location.parts.iter().zip(first) {
            let Part::At(subscript) = part else { return None };
            let distance = self.at_start(subscript) + -lower;
            // A loop that counts down ends where one that counts up starts.
            let counts_down = subscript
                .terms()
                .iter()
                .any(|(term, factor)| *factor < 0 && Poly::factors(term).any(|atom| self.is_counter(atom)));
            match distance.as_constant() {
                _ if counts_down => {}
                Some(0) => {}
                Some(_) => return None,
                None => drop(self.add_gates(&Fact::Zero(distance), &mut gates)),
            }
        }
        Some(gates)
    }

    /// The gates under which one of the accesses happens, each under gates of its own.
    fn sure_gates<'a>(&self, accesses: impl Iterator<Item = (&'a Access, Gates)>) -> Option<Gates> {
        let (contexts, mut reached) = (&self.trace.contexts, BTreeMap::<ContextId, Gates>::new());
        let offer = |reached: &mut BTreeMap<_, Gates>, context, gates: Gates| {
            if reached.get(&context).is_none_or(|known| gates.len() < known.len()) {
                reached.insert(context, gates);
            }
        };
        accesses.for_each(|(access, gates)| offer(&mut reached, access.context, gates));
        // Children come after their parents, so this goes from the leaves to the root.
        let mut next = reached.keys().next_back().copied();
        while let Some(id) = next.filter(|&id| id > 0) {
            let (context, mut gates) = (&contexts[id], reached[&id].clone());
            let is_passed = context.opposite.is_some_and(|opposite| reached.contains_key(&opposite))
                || self.add_gates(&context.fact, &mut gates)
                || context.opposite.is_none_or(|opposite| contexts[opposite].returns)
                || self.depends_on_data(id);
            if is_passed {
                offer(&mut reached, context.parent, gates);
            }
            next = reached.range(..id).next_back().map(|(&id, _)| id);
        }
        reached.remove(&0)
    }

    /// Adds the parts of a fact that speak only of parameters, in the first iteration of any loop. Returns whether all do.
    fn add_gates(&self, fact: &Fact, gates: &mut Gates) -> bool {
        if let Fact::All(parts) = fact {
            return parts.iter().filter(|part| !self.add_gates(part, gates)).count() == 0;
        }
        let is_plain = fact
            .atoms()
            .into_iter()
            .all(|atom| self.is_counter(atom) || self.formula(&atom.into()).is_some());
        let gate =
            is_plain.then(|| fact.map(&|value| self.formula(&self.at_start(value)).unwrap_or_default()));
        gates.extend(gate.filter(|gate| !gates.contains(gate) && *gate != Fact::Nonnegative(0.into())));
        is_plain
    }

    fn is_counter(&self, atom: Atom) -> bool {
        self.trace.atoms[atom].nature == Nature::Counter
    }

    fn at_start(&self, value: &Poly) -> Poly {
        value.substitute(|atom| self.is_counter(atom).then(Poly::default))
    }

    /// Whether a guard tests what the program computes, and not an option that it was called with.
    fn depends_on_data(&self, context: ContextId) -> bool {
        let outermost = self
            .trace
            .contexts_from(context)
            .filter(|(_, around)| around.kind == ContextKind::Repeated)
            .last();
        let counter = outermost.and_then(|(_, around)| around.fact.atoms().pop());
        let is_state = |id: VariableId| {
            matches!(self.routine[id].storage, Storage::Shared(_)) && !self.routine[id].is_argument
        };
        let mut meanings =
            self.trace.contexts[context].fact.atoms().into_iter().map(|atom| &self.trace.atoms[atom]);
        meanings.any(|meaning| {
            meaning.variable.is_some_and(is_state)
                || meaning.nature == Nature::Chance
                || counter.is_some_and(|counter| meaning.born >= counter)
        })
    }
}
