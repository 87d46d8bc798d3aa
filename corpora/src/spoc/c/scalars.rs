//! Gives each scalar the value that a statement expects.
//!
//! A mapping reorders statements, while their parameters stay word for word. So each write has a
//! cell of its own in `spoc_values`, and just before a parameter is evaluated, the variables that it
//! names are set from the right cells.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use highwater_spoc::expression::{Token, tokens};
use highwater_spoc::{Checked, Image, Operation};

use super::text::argument;
use super::variables::Variables;
use super::{Lines, describe};

pub(super) struct Scalars<'a> {
    checked: &'a Checked<'a>,
    variables: &'a Variables<'a>,
    is_settled: Vec<bool>,
    /// The place in `spoc_measured` of each measured image.
    readings: HashMap<usize, usize>,
    /// For each variable that is written, the write that it now holds; `None` at first.
    holds: HashMap<&'a str, Option<usize>>,
    /// For each such variable, the first write to each of its places that has been assigned.
    changed: HashMap<&'a str, BTreeMap<String, usize>>,
    /// The writes whose targets must be saved on entry, because an older value is wanted again.
    saved: BTreeSet<usize>,
}

impl<'a> Scalars<'a> {
    pub fn new(checked: &'a Checked<'a>, variables: &'a Variables<'a>) -> Self {
        let writes = checked.dag().writes();
        Self {
            checked,
            variables,
            is_settled: vec![false; writes.len()],
            readings: checked.readings().iter().map(|reading| reading.image).zip(0..).collect(),
            holds: writes.iter().map(|write| (write.name.as_str(), None)).collect(),
            changed: HashMap::default(),
            saved: BTreeSet::new(),
        }
    }

    /// Writes the host statements that a vertex's parameters need, and returns the parameters.
    pub fn prepare(&mut self, vertex: usize, out: &mut Lines) -> Vec<String> {
        self.settle(self.checked.dag().vertices()[vertex].reads.clone(), out);
        self.arguments(vertex, out)
    }

    /// Writes the host statements that are left, and gives each variable its last value.
    pub fn finish(&mut self, out: &mut Lines) {
        let writes = self.checked.dag().writes();
        self.settle((0..writes.len()).collect(), out);
        let last: BTreeMap<&str, usize> = writes.iter().map(|write| write.name.as_str()).zip(0..).collect();
        last.into_iter().for_each(|(name, write)| self.hold(name, Some(write), out));
    }

    /// The declarations that the statements written so far rely on.
    pub fn prologue(&self) -> Vec<String> {
        let dag = self.checked.dag();
        let arrays = [
            ("int32_t spoc_values", dag.writes().len()),
            ("spoc_measures spoc_measured", self.readings.len()),
        ];
        let arrays = arrays
            .into_iter()
            .filter(|array| array.1 > 0)
            .map(|(array, length)| format!("{array}[{length}];"));
        let save = |&write: &usize| {
            format!("const int32_t spoc_saved{write} = {};", self.variables.target(dag, write))
        };
        arrays.chain(self.saved.iter().map(save)).collect()
    }

    fn settle(&mut self, wanted: Vec<usize>, out: &mut Lines) {
        let dag = self.checked.dag();
        for index in dag.settle(wanted, &mut self.is_settled) {
            let write = &dag.writes()[index];
            let vertex = &dag.vertices()[write.vertex];
            let measured = |members: &[&str]| {
                let reading = self.readings[&self.checked.number(vertex.inputs[0])];
                format!("spoc_measured[{reading}].{}", members[write.position])
            };
            let value = match vertex.operation {
                Operation::GlobalMin | Operation::GlobalMinCoord => measured(&["min", "min_x", "min_y"]),
                Operation::GlobalMax | Operation::GlobalMaxCoord => measured(&["max", "max_x", "max_y"]),
                Operation::GlobalVol => measured(&["volume"]),
                Operation::GlobalSad => {
                    format!("spoc_sum{}", self.checked.number(Image::Vertex(write.vertex)))
                }
                _ => self.arguments(write.vertex, out).concat(),
            };
            out.line(format!("spoc_values[{index}] = {value}; {}", describe(dag, write.vertex)));
        }
    }

    fn arguments(&mut self, vertex: usize, out: &mut Lines) -> Vec<String> {
        let dag = self.checked.dag();
        let params = &dag.statement(vertex).params;
        for token in params.iter().flat_map(|param| tokens(param)) {
            if let Token::Name(name) = token {
                let mut reads = dag.vertices()[vertex].reads.iter().copied();
                self.hold(name, reads.find(|&write| dag.writes()[write].name == name), out);
            }
        }
        params.iter().map(|param| argument(param)).collect()
    }

    /// Makes a variable what it is just after `wanted`, or on entry.
    fn hold(&mut self, name: &'a str, wanted: Option<usize>, out: &mut Lines) {
        let dag = self.checked.dag();
        let Some(held) = self.holds.get_mut(name).filter(|held| **held != wanted) else { return };
        *held = wanted;
        let parts: Vec<usize> = wanted.into_iter().flat_map(|write| dag.parts(write)).collect();
        let targets: Vec<String> = parts.iter().map(|&write| self.variables.target(dag, write)).collect();
        let changed = self.changed.entry(name).or_default();
        let assigned: BTreeSet<&String> = targets.iter().collect();
        for (target, &first) in changed.iter().filter(|(target, _)| !assigned.contains(target)) {
            self.saved.insert(first);
            out.line(format!("{target} = spoc_saved{first};"));
        }
        for (write, target) in parts.into_iter().zip(targets).rev() {
            out.line(format!("{target} = spoc_values[{write}];"));
            changed.entry(target).or_insert(write);
        }
    }
}
