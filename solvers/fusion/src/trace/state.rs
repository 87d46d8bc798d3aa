//! The values of the scalars. A log of changes stands in for copies, so a branch costs only what it writes.

use super::{Atoms, ContextId, Nature, Position};
use crate::algebra::{Atom, Poly};
use crate::ir::{Routine, VariableId};

#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    pub value: Poly,
    /// As in [`super::Access::defined_at`].
    pub defined_at: Position,
}

/// A moment of the walk that control can come from.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub changes: usize,
    pub context: ContextId,
}

pub struct State {
    slots: Vec<Slot>,
    /// What each change replaced.
    log: Vec<(VariableId, Slot)>,
}

impl State {
    /// Each variable starts as the atom with its own number.
    pub fn new(routine: &Routine, atoms: &mut Atoms) -> Self {
        let slots = (0..).map(VariableId).zip(&routine.variables).map(|(id, variable)| {
            let nature = if variable.ty.is_real() { Nature::Data } else { Nature::Opaque };
            Slot { value: atoms.fresh(nature, variable.ty, Some(id)).into(), defined_at: 0 }
        });
        Self { slots: slots.collect(), log: Vec::new() }
    }

    pub fn get(&self, variable: VariableId) -> &Slot {
        &self.slots[variable.index()]
    }

    pub fn set(&mut self, variable: VariableId, slot: Slot) {
        self.log.push((variable, std::mem::replace(&mut self.slots[variable.index()], slot)));
    }

    /// Gives a variable a value of which nothing is known.
    pub fn forget(&mut self, variable: VariableId, defined_at: Position, atoms: &mut Atoms) -> Atom {
        let at_entry = &atoms[Atom(variable.0)];
        let atom = atoms.fresh(at_entry.nature, at_entry.ty, Some(variable));
        self.set(variable, Slot { value: atom.into(), defined_at });
        atom
    }

    pub fn changes(&self) -> usize {
        self.log.len()
    }

    pub fn replaced_since(&self, changes: usize) -> &[(VariableId, Slot)] {
        &self.log[changes..]
    }

    /// Keeps what holds at all of the points, which are in the order of the walk.
    pub fn merge(&mut self, points: &[Point], atoms: &mut Atoms) {
        let Some(first) = points.first() else { return };
        let mut changed: Vec<VariableId> = self.log[first.changes..].iter().map(|change| change.0).collect();
        changed.sort_unstable();
        changed.dedup();
        let mut then: Vec<&Slot> = changed.iter().map(|&variable| self.get(variable)).collect();
        let mut merged: Vec<(Option<Poly>, Position)> = Vec::new();
        let mut rewound = self.log.len();
        for point in points.iter().rev() {
            for (variable, old) in self.log[point.changes..rewound].iter().rev() {
                then[changed.partition_point(|other| other < variable)] = old;
            }
            rewound = point.changes;
            if merged.is_empty() {
                merged.extend(then.iter().map(|slot| (Some(slot.value.clone()), slot.defined_at)));
            }
            for ((value, defined_at), slot) in merged.iter_mut().zip(&then) {
                value.take_if(|value| *value != slot.value);
                *defined_at = slot.defined_at.min(*defined_at);
            }
        }
        for (variable, (value, defined_at)) in changed.into_iter().zip(merged) {
            match value.map(|value| Slot { value, defined_at }) {
                Some(slot) if slot == *self.get(variable) => {}
                Some(slot) => self.set(variable, slot),
                None => drop(self.forget(variable, defined_at, atoms)),
            }
        }
    }
}
