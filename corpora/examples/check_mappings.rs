//! Holds another tool's mappings to the checker and the pixel simulator.
//!
//! `cargo run --example check_mappings -- MAPPINGS.jsonl PROGRAMS.jsonl`
//!
//! It also tests the checker: each mapping must be refused once its loads or its stages are taken away.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;

use highwater_corpora::Source;
use highwater_corpora::spoc::{MappingRecord, read_program};
use highwater_spoc::{Call, Mapping, Step, Trial, check_mapping, simulate};

fn damaged(mapping: &Mapping, damage: fn(&mut Call)) -> Mapping {
    let mut mapping = mapping.clone();
    for step in &mut mapping.steps {
        if let Step::Call(call) = step {
            damage(call);
        }
    }
    mapping
}

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let [mappings, programs] = &paths[..] else {
        return Err("expected MAPPINGS.jsonl PROGRAMS.jsonl".into());
    };
    let mut by_name = BTreeMap::new();
    for record in Source::file(programs).records()? {
        let program = read_program(&record?)?;
        by_name.insert(program.name.unwrap_or_default(), program.dag);
    }
    let (mut accepted, mut refused) = (0, 0);
    for record in Source::file(mappings).records()? {
        let record = record?;
        let written = MappingRecord::read(&record)?;
        let name = written.instance.clone();
        let plain = by_name.get(&name).ok_or_else(|| format!("no program is named {name}"))?;
        let (dag, mapping) = written.resolve(plain)?;
        let checked = check_mapping(&dag, &mapping).map_err(|fault| format!("{name}: {fault}"))?;
        Trial::series(1)
            .try_for_each(|trial| simulate(plain, &checked, trial))
            .map_err(|mismatch| format!("{name}: {mismatch}"))?;
        accepted += 1;
        let damages: [fn(&mut Call); 2] = [|call| call.load = [None; 2], |call| call.stages.clear()];
        for broken in damages.map(|damage| damaged(&mapping, damage)).iter().filter(|it| **it != mapping) {
            check_mapping(&dag, broken).err().ok_or_else(|| format!("{name}: a damaged mapping passes"))?;
            refused += 1;
        }
    }
    println!("{accepted} mappings accepted, {refused} damaged copies refused");
    Ok(())
}
