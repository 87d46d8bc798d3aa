//! Cuts a trace into programs, and gives their images and scalars names.

use std::collections::{BTreeMap, BTreeSet};

use highwater_spoc::{Dag, Operation, Program, Statement};

use super::flow::Flow;
use super::trace::{Application, Entries, Event, ImageId, Trace};
use super::value::SymbolId;
use super::{FreiaFault, SourceProgram};
use crate::InputError;

/// The programs of a function. One with a fault adds to `errors` instead.
pub fn programs(trace: Trace, function: &str, errors: &mut Vec<InputError>) -> Vec<SourceProgram> {
    let flow = Flow::new(&trace);
    let (undefined, lasting) = (flow.undefined_reads(), flow.lasting_writes());
    let events: Vec<_> = flow.events().filter(|(_, event)| !matches!(event, Event::Clear(_))).collect();
    let mut loop_ends = BTreeMap::new();
    for (at, event) in &events {
        if let Event::Jump { to, .. } = event {
            loop_ends.extend((to < at).then_some((*to, *at)));
        }
    }
    let name = |image: ImageId| trace.symbols[trace.images[image].symbol].name.clone();
    let fault = |at: usize, it: &Application| {
        let aliased = it.output.iter().chain(&it.inputs).find(|&&image| flow.may_alias(image));
        let unset = undefined.get(&at).filter(|_| !is_clearing(it));
        aliased.map(|&it| FreiaFault::MayAlias(name(it))).or(unset.map(|&it| FreiaFault::Undefined(name(it))))
    };

    let (mut programs, mut loop_end) = (Vec::new(), 0);
    let is_in_run = |event: &Event| matches!(event, Event::Operation(_) | Event::Fault { .. });
    for run in events.chunk_by(|left, right| is_in_run(left.1) && is_in_run(right.1)) {
        loop_end = loop_ends.get(&run[0].0).map_or(loop_end, |&end| end.max(loop_end));
        let (mut applications, error_count) = (Vec::new(), errors.len());
        for &(at, event) in run {
            match event {
                Event::Fault { fault, line, .. } => errors.push(fault.clone().at(*line)),
                Event::Operation(it) => {
                    errors.extend(fault(at, it).map(|fault| fault.at(it.line)));
                    applications.push((&**it, lasting.contains(&at)));
                }
                _ => {}
            }
        }
        let (Some((first, _)), Some((last, _))) = (applications.first(), applications.last()) else {
            continue;
        };
        if errors.len() > error_count {
            continue;
        }
        let mut writer = Writer::new(&trace, &applications);
        applications.iter().for_each(|&(application, lasts)| writer.add(application, lasts));
        let previous_volume = last.previous_volume.map(|symbol| writer.name(symbol));
        match Dag::new(writer.program) {
            Ok(dag) => programs.push(SourceProgram {
                name: String::new(),
                function: function.into(),
                line: first.site,
                is_in_loop: run[0].0 < loop_end,
                dag,
                previous_volume,
            }),
            Err(error) => errors.push(error.into()),
        }
    }
    programs
}

/// `xor(x, x, x)` is a common way to clear a new image.
fn is_clearing(application: &Application) -> bool {
    use Operation::{Absdiff, Sub, Subsat, Xor};
    matches!(application.operation, Xor | Sub | Subsat | Absdiff)
        && application.inputs[0] == application.inputs[1]
}

struct Writer<'a> {
    trace: &'a Trace,
    program: Program,
    names: BTreeMap<SymbolId, String>,
    /// Each name in use, with the last number that was added to it.
    taken: BTreeMap<String, usize>,
    /// The measures taken, the scalars computed, and the images read or written so far.
    known: BTreeSet<SymbolId>,
}

impl<'a> Writer<'a> {
    fn new(trace: &'a Trace, applications: &[(&Application, bool)]) -> Self {
        let (program, names, taken, known) = Default::default();
        let mut writer = Self { trace, program, names, taken, known };
        // The oldest image keeps its plain name, so a helper's gives way to its caller's.
        let images = applications.iter().flat_map(|(it, _)| it.inputs.iter().chain(&it.output));
        let by_age: BTreeSet<_> =
            images.map(|&id| (trace.images[id].place.object, trace.images[id].symbol)).collect();
        by_age.into_iter().for_each(|(_, symbol)| drop(writer.name(symbol)));
        writer
    }

    fn name(&mut self, symbol: SymbolId) -> String {
        if !self.names.contains_key(&symbol) {
            let name = self.new_name(&self.trace.symbols[symbol].name);
            self.names.insert(symbol, name);
        }
        self.names[&symbol].clone()
    }

    fn new_name(&mut self, wanted: &str) -> String {
        let stem = wanted.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let mut name = stem.clone();
        while self.taken.contains_key(&name) {
            let count = self.taken.entry(stem.clone()).or_default();
            *count += 1;
            name = format!("{stem}_{count}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }

    fn add(&mut self, application: &Application, lasts: bool) {
        let line = Some(application.line.into());
        let params = application.params.iter().map(|text| self.spell(text, line)).collect();
        let mut inputs = Vec::new();
        for &image in &application.inputs {
            let symbol = self.trace.images[image].symbol;
            inputs.push(self.name(symbol));
            self.program.inputs.extend(inputs.last().filter(|_| self.known.insert(symbol)).cloned());
        }
        let written = application.output.map(|image| self.trace.images[image].symbol);
        let output = written.map(|symbol| self.name(symbol));
        self.program.outputs.extend(output.clone().filter(|_| lasts));
        let results = application.results.iter().map(|&symbol| self.name(symbol)).collect();
        self.known.extend(application.results.iter().chain(&written));
        let operation = application.operation;
        self.program.statements.push(Statement { operation, output, inputs, params, results, line });
    }

    /// Puts names in a text, after the statements that compute them.
    fn spell(&mut self, text: &str, line: Option<u64>) -> String {
        let mut spelt = String::new();
        for (position, piece) in text.split(['{', '}']).enumerate() {
            match piece.parse().ok().filter(|_| position % 2 == 1) {
                Some(symbol) => spelt += &self.define(symbol, line),
                None => spelt += piece,
            }
        }
        spelt
    }

    /// What rests on no measure of this program is an outside value, and needs no statement.
    fn define(&mut self, id: SymbolId, line: Option<u64>) -> String {
        let (symbol, name) = (&self.trace.symbols[id], self.name(id));
        let awaited: Vec<_> = symbol.measures.iter().filter(|it| self.known.contains(it)).copied().collect();
        if !self.known.insert(id) {
            return name;
        }
        let mut assignments = Vec::new();
        match &symbol.entries {
            Some(Entries::Known(entries)) => drop(self.program.kernels.insert(name.clone(), entries.clone())),
            _ if awaited.is_empty() => {}
            Some(Entries::Measured(entries)) => assignments.extend(
                entries.iter().map(|(index, text)| [self.spell(text, line), format!("{name}[{index}]")]),
            ),
            None => {
                let arguments: Vec<_> = awaited.into_iter().map(|measure| self.name(measure)).collect();
                let function = self.new_name(&format!("compute_{name}"));
                assignments.push([format!("{function}({})", arguments.join(", ")), name.clone()]);
            }
        }
        let statements =
            assignments.into_iter().map(|it| Statement { line, ..Statement::new(Operation::Scalar, it) });
        self.program.statements.extend(statements);
        name
    }
}
