//! The pixel simulator: runs a program statement by statement, and a mapping stage by stage.

mod machine;
mod world;

use std::collections::BTreeMap;

use foldhash::HashMap;
use world::Scalars;
pub use world::Trial;

use crate::{Checked, Dag, Picture};

/// What a run leaves behind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// Each output, by name.
    pub images: BTreeMap<String, Picture>,
    /// Each scalar written, in program order: its target and its value.
    pub results: Vec<(String, i64)>,
}

/// Where a mapping departs from the plain program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum Mismatch {
    #[error("the output `{name}` has other pixels than in the plain program, in {trial:?}")]
    Image { name: String, trial: Trial },
    #[error("the result `{name}` has another value than in the plain program, in {trial:?}")]
    Result { name: String, trial: Trial },
    #[error("the mapped program has other outputs or results than the plain one")]
    Interface,
}

/// Runs a program as written. It goes by the variables' names, and uses none of the DAG's edges.
pub fn run_program(dag: &Dag, trial: Trial) -> Effects {
    let program = dag.program();
    let mut images: HashMap<&String, Picture> =
        program.inputs.iter().map(|name| (name, trial.input(name))).collect();
    let (mut scalars, mut results) = (Scalars::new(trial), Vec::new());
    for statement in &program.statements {
        let operands: Vec<&Picture> = statement.inputs.iter().map(|name| &images[name]).collect();
        if let Some(output) = &statement.output {
            let picture = scalars.image(program, statement, &operands);
            images.insert(output, picture);
        } else {
            for (target, value) in statement.results.iter().zip(scalars.results(statement, &operands)) {
                scalars.assign(target, value);
                results.push((target.clone(), value));
            }
        }
    }
    Effects {
        images: program.outputs.iter().map(|name| (name.clone(), images[name].clone())).collect(),
        results,
    }
}

/// Runs a mapping on the machine, and `plain` as written, and compares every output pixel and every
/// result. The mapping may be of `plain` itself, or of what algebra made of it.
pub fn simulate(plain: &Dag, mapped: &Checked<'_>, trial: Trial) -> Result<(), Mismatch> {
    let (expected, found) = (run_program(plain, trial), machine::run(mapped, trial));
    if !expected.images.keys().eq(found.images.keys()) || expected.results.len() != found.results.len() {
        return Err(Mismatch::Interface);
    }
    if let Some(((name, _), _)) = expected.results.iter().zip(&found.results).find(|(want, got)| want != got)
    {
        return Err(Mismatch::Result { name: name.clone(), trial });
    }
    match expected.images.into_iter().find(|(name, picture)| found.images[name] != *picture) {
        Some((name, _)) => Err(Mismatch::Image { name, trial }),
        None => Ok(()),
    }
}
