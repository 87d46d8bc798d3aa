//! The unknowns of a trace. Equal computations on equal values share one, so that equal values are seen to be so.

use foldhash::{HashMap, HashSet};

use super::memory::{Location, View};
use crate::algebra::{Atom, Fact, Poly};
use crate::ir::{Name, Operator, Type, VariableId};

/// What an atom stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nature {
    /// The number of an iteration, or a place in a section: it takes every value that its facts allow.
    Counter,
    /// A value that the analysis has lost track of.
    Opaque,
    /// A value from the program's data, which could be anything.
    Data,
    /// Whether the data make a callee do what it is sure to do for some.
    Chance,
}

#[derive(Debug)]
pub struct Meaning {
    /// The latest of the independent atoms that it is made from.
    pub born: Atom,
    pub nature: Nature,
    pub ty: Type,
    /// The variable whose value it is.
    pub variable: Option<VariableId>,
    /// For a constant, its text.
    pub text: Option<Name>,
    /// What always holds of it. Only a counter's definition restricts other atoms.
    pub definition: Option<Fact>,
    /// For an address, what it points to.
    pub view: Option<View>,
}

#[derive(Hash, PartialEq, Eq)]
pub enum Key {
    Constant(Name),
    Operation(Operator, Type, Vec<Poly>),
    Truth(Fact),
    /// What a location holds after the write that made this atom.
    Content(Location, Option<Atom>),
    Address(View),
}

pub struct Atoms {
    meanings: Vec<Meaning>,
    known: HashMap<Key, Atom>,
    /// A survey has no use for values.
    pub keeps_values: bool,
    /// Induction variables at the top of their loops, with what they turned out to be.
    pub resolutions: Vec<(Atom, Poly)>,
}

impl Atoms {
    pub fn new(keeps_values: bool) -> Self {
        Self { meanings: Vec::new(), known: HashMap::default(), keeps_values, resolutions: Vec::new() }
    }

    pub fn fresh(&mut self, nature: Nature, ty: Type, variable: Option<VariableId>) -> Atom {
        let born = Atom(self.meanings.len() as u32);
        self.meanings.push(Meaning { born, nature, ty, variable, text: None, definition: None, view: None });
        born
    }

    pub fn define(&mut self, atom: Atom, definition: Fact) {
        self.meanings[atom.0 as usize].definition = Some(definition);
    }

    /// The one atom for a key. `define` gives its definition, if it has one.
    pub fn derive(&mut self, key: Key, ty: Type, define: impl FnOnce(&Poly) -> Option<Fact>) -> Poly {
        if !self.keeps_values {
            return Poly::default();
        }
        if let Some(&atom) = self.known.get(&key) {
            return atom.into();
        }
        let (sources, mut nature, view) = match &key {
            Key::Constant(_) => (Vec::new(), Nature::Opaque, None),
            Key::Operation(_, _, operands) => {
                (operands.iter().flat_map(Poly::atoms).collect(), Nature::Opaque, None)
            }
            Key::Truth(fact) => (fact.atoms(), Nature::Opaque, None),
            Key::Content(location, write) => (location.atoms().chain(*write).collect(), Nature::Data, None),
            Key::Address(view) => (view.atoms(), Nature::Opaque, Some(view.clone())),
        };
        let mut born = Atom(0);
        for source in sources {
            (born, nature) = (born.max(self[source].born), nature.max(self[source].nature));
        }
        let atom = Atom(self.meanings.len() as u32);
        let text = if let Key::Constant(text) = &key { Some(text.clone()) } else { None };
        let definition = define(&atom.into());
        self.meanings.push(Meaning { born, nature, ty, variable: None, text, definition, view });
        self.known.insert(key, atom);
        atom.into()
    }

    /// Whether it can differ between iterations of the loop with this counter.
    pub fn varies(&self, atom: Atom, counter: Atom) -> bool {
        self[atom].born >= counter
    }

    pub fn is_invariant(&self, value: &Poly, counter: Atom) -> bool {
        !value.is_lost() && !value.atoms().any(|atom| self.varies(atom, counter))
    }

    /// Whether its form shows that it is not negative.
    pub fn is_natural(&self, value: &Poly) -> bool {
        let is_natural = |atom: Atom| self[atom].ty.is_unsigned() || self[atom].ty == Type::Logical;
        value.constant_term() >= 0
            && value.terms().iter().all(|term| term.1 > 0)
            && value.atoms().all(is_natural)
    }

    /// The atoms, and those in their definitions, each once.
    pub fn with_definitions(&self, atoms: impl IntoIterator<Item = Atom>) -> Vec<Atom> {
        let (mut found, mut seen, mut waiting) = (Vec::new(), HashSet::default(), Vec::from_iter(atoms));
        while let Some(atom) = waiting.pop() {
            if seen.insert(atom) {
                found.push(atom);
                waiting.extend(self[atom].definition.iter().flat_map(Fact::atoms));
            }
        }
        found
    }

    pub fn definitions_mut(&mut self) -> impl Iterator<Item = &mut Fact> {
        self.meanings.iter_mut().filter_map(|meaning| meaning.definition.as_mut())
    }
}

impl std::ops::Index<Atom> for Atoms {
    type Output = Meaning;
    fn index(&self, atom: Atom) -> &Meaning {
        &self.meanings[atom.0 as usize]
    }
}
