//! What a call does to its caller's memory: worked out from the callee's trace, and put in at each call.

mod call;
mod site;
mod summary;
mod sure;

use crate::algebra::Poly;
use crate::ir::{Doubt, Name, Outside, Type, Variable};
use crate::trace::{Fold, Part};
pub use call::Argument;
use sure::{Gates, Sure};

/// Past so many ways into one object, a call is taken to reach all of it.
const MOST_PATHS: usize = 12;

/// The summary of a routine.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    parameters: Vec<Parameter>,
    /// The shared scalars that it reads.
    inputs: Vec<Variable>,
    reaches: Vec<Reach>,
    /// What it does beyond the objects that it names, and the routine that does it.
    outside: Vec<(Name, Beyond)>,
    /// What it does for sure, for some data, where the gates hold.
    sure: Vec<(Sure, Gates)>,
    /// Its value, if that is a formula.
    result: Option<(Formula, Type)>,
}

/// A polynomial in which the atoms count the parameters and then the inputs, each with its value on entry.
type Formula = Poly;

#[derive(Clone, Debug)]
struct Parameter {
    ty: Type,
    is_by_value: bool,
    /// Whether the callee may keep or return a pointer that it is given.
    is_captured: bool,
    /// For an array: each dimension's first subscript, and its last unless the shape is the caller's.
    dimensions: Vec<(Option<Formula>, Option<Option<Formula>>)>,
}

/// A read or write of an object that the caller can name.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    object: Object,
    parts: Vec<Option<Part>>,
    ty: Type,
    is_write: bool,
    is_certain: bool,
    fold: Option<Fold>,
}

#[derive(Clone, Debug, PartialEq)]
enum Object {
    /// A Fortran argument.
    Argument(usize),
    /// What an argument points to.
    Pointee(usize),
    Shared(Box<Variable>),
}

#[derive(Clone, Debug, PartialEq)]
enum Beyond {
    Effect(Outside),
    Doubt(Doubt),
}

impl Effects {
    fn add_reach(&mut self, reach: Reach) {
        let is_alike = |other: &Reach| (&other.object, other.is_write) == (&reach.object, reach.is_write);
        let is_whole = |other: &Reach| {
            other.parts == [Some(Part::Somewhere)] && (other.ty == reach.ty || other.ty == Type::Other)
        };
        if self.reaches.iter().any(|other| *other == reach || is_alike(other) && is_whole(other)) {
            return;
        }
        if self.reaches.iter().filter(|other| is_alike(other)).count() < MOST_PATHS {
            return self.reaches.push(reach);
        }
        self.reaches.retain(|other| !is_alike(other));
        self.reaches.push(Reach {
            parts: vec![Some(Part::Somewhere)],
            ty: Type::Other,
            is_certain: false,
            fold: None,
            ..reach
        });
    }

    fn add_outside(&mut self, by: &Name, effect: Outside) {
        let effect = Beyond::Effect(effect);
        if self.outside.iter().all(|known| known.1 != effect) {
            self.outside.push((by.clone(), effect));
        }
    }
}
