//! FREIA programs in C, as `docs/spoc-c.md` describes them.
//!
//! [`walk`] runs a function on what is known before run time: it follows calls, unrolls constant loops
//! and resolves pointers, and leaves a [`trace`] of what happens to images. [`flow`] finds which images
//! are defined and alive along the trace, and [`cut`] cuts it into programs.

mod cut;
mod fault;
mod flow;
mod functions;
mod trace;
mod value;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use highwater_spoc::{Dag, Depth, Program};
use memchr::memmem;

use super::SpocFault;
use crate::code::c::File;
use crate::code::{Code, Language, Library};
use crate::{Cause, InputError};
pub use fault::FreiaFault;
use functions::{Callee, Functions, names_operation};

/// One straight run of image operations in a function.
#[derive(Debug)]
pub struct SourceProgram {
    /// As in `edges/main:12`: the file's stem, the function and the line. No two in a file are alike.
    pub name: String,
    /// The function that it was read from, with helpers taken in.
    pub function: String,
    /// The line in that function at which it starts.
    pub line: u32,
    /// Whether it is in a loop that was not unrolled.
    pub is_in_loop: bool,
    /// The program; in a loop, one trip.
    pub dag: Dag,
    /// For the step of a convergence loop, the name of the volume before the last step.
    previous_volume: Option<String>,
}

impl SourceProgram {
    /// For the body of a convergence loop, as many steps as the pipeline has stages.
    pub fn unrolled(&self, depth: Depth) -> Option<Dag> {
        let (previous, program) = (self.previous_volume.clone()?, self.dag.program());
        let (measure, step) = program.statements.split_last().filter(|_| depth.get() > 1)?;
        let mut statements: Vec<_> = (1..depth.get()).flat_map(|_| step).chain([measure]).cloned().collect();
        statements.last_mut()?.results = vec![previous];
        statements.extend_from_slice(&program.statements);
        Dag::new(Program { statements, ..program.clone() }).ok()
    }
}

/// What a source file holds.
#[derive(Debug, Default)]
pub struct SourcePrograms {
    /// In the order of the functions, and within one in the order in which they run.
    pub programs: Vec<SourceProgram>,
    /// Each has cost a program or a function.
    pub errors: Vec<InputError>,
}

/// Reads the programs in a source file. One that names nothing of FREIA's is not even parsed.
pub fn read_source(text: &[u8], code: &Code, library: &Library) -> SourcePrograms {
    // A header's functions are read where they are called.
    if code.language != Language::C || memmem::find(text, b"freia_").is_none() {
        return SourcePrograms::default();
    }
    let names_operation = names_operation(text);
    let mut read = match library.parse_c(text, code).and_then(|file| Ok((Functions::new(library)?, file))) {
        Ok((functions, file)) => {
            let mut read = read_functions(&file, &functions);
            let unparsed = file.unit.errors.iter().filter(|_| names_operation);
            read.errors.extend(unparsed.cloned().map(InputError::from));
            read
        }
        Err(error) => SourcePrograms {
            errors: names_operation.then_some(error).into_iter().collect(),
            programs: Vec::new(),
        },
    };
    read.errors.sort_by_cached_key(|error| (error.line, error.to_string()));
    read.errors.dedup_by_key(|error| (error.line, error.to_string()));
    name_programs(&mut read.programs, code);
    read
}

/// Callers go first, so that a helper is read on its own only if no caller has taken it in.
fn read_functions(file: &Rc<File>, functions: &Functions<'_>) -> SourcePrograms {
    let (mut read, mut taken_in) = (BTreeMap::new(), BTreeSet::new());
    // The helpers of a function that is too large go with it, or each might take as long to refuse.
    let (mut errors, mut too_large) = (Vec::new(), BTreeSet::new());
    let named =
        |callee: &Callee| callee.function().mentions.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    for index in functions.callers_first(file) {
        let callee = Callee { file: file.clone(), index };
        if too_large.contains(callee.name()) {
            too_large.extend(named(&callee));
            continue;
        }
        if taken_in.contains(&index) || !callee.function().is_own || !functions.works_on_images(&callee) {
            continue;
        }
        match walk::trace(&callee, functions) {
            Ok(mut trace) => {
                taken_in.append(&mut trace.helpers);
                read.insert(index, cut::programs(trace, callee.name(), &mut errors));
            }
            Err(error) => {
                if matches!(error.cause, Cause::Spoc(SpocFault::Freia(FreiaFault::TooLarge))) {
                    too_large.extend(named(&callee));
                }
                errors.push(error);
            }
        }
    }
    SourcePrograms { programs: read.into_values().flatten().collect(), errors }
}

fn name_programs(programs: &mut [SourceProgram], code: &Code) {
    let file = std::path::Path::new(&code.path).file_prefix().unwrap_or_default().to_string_lossy();
    let mut counts = BTreeMap::<String, usize>::new();
    for program in programs {
        let name = format!("{file}/{}:{}", program.function, program.line);
        let count = counts.entry(name.clone()).or_default();
        *count += 1;
        program.name = if *count == 1 { name } else { format!("{name}.{count}") };
    }
}
