//! Reads text as a file of some name.

use std::path::{Path, PathBuf};

use highwater_corpora::Source;
use highwater_corpora::code::{Code, Corpus, Fusion, Library, Reading, Wanted};
use highwater_fusion::{Registers, Verdicts};
use highwater_saturation::Deadline;

pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/code").join(name)
}

/// The source files in a folder of test data, in order.
pub fn sources(folder: &str) -> Vec<(Code, Vec<u8>)> {
    let mut paths: Vec<_> = data(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().filter_map(|path| Some((Source::file(path).code()?, std::fs::read(path).unwrap()))).collect()
}

pub fn code(name: &str) -> Code {
    Source::file(Path::new(name)).code().unwrap()
}

/// A library that knows no other file.
pub fn alone() -> Library {
    Library::new(Corpus::default().into())
}

/// Each pair's lines and verdicts.
pub fn judge(reading: &Reading) -> Vec<([u32; 2], Verdicts)> {
    let mut judged = Vec::new();
    for analysis in reading.routines.iter().map(|routine| &routine.analysis) {
        for pair in analysis.routine().pairs() {
            let lines = [pair.first, pair.second].map(|id| analysis.routine()[id].line);
            judged.push((
                lines,
                analysis.verdicts(pair.first, pair.second, Registers::X86_64, Deadline::NEVER),
            ));
        }
    }
    judged
}

/// Check and Safe, and the reason unless both are 1.
pub fn brief(verdicts: &Verdicts) -> String {
    let reason = if verdicts.safe.code == 1 { "" } else { verdicts.reason().word() };
    format!("{} {} {reason}", verdicts.check.code, verdicts.safe.code).trim_end().to_owned()
}

#[track_caller]
pub fn only_pair(name: &str, text: &str) -> Verdicts {
    let reading = alone().read(text.as_bytes(), &code(name), Wanted::Pairs);
    assert!(reading.errors.is_empty(), "{:?}", reading.errors);
    judge(&reading).remove(0).1
}

/// The text after one round of fusing every pair that has a plan.
pub fn fuse_once(code: &Code, text: &[u8]) -> Vec<u8> {
    let library = alone();
    let reading = library.read(text, code, Wanted::Pairs);
    let mut fusions = Vec::new();
    for routine in &reading.routines {
        let plans = routine
            .analysis
            .routine()
            .pairs()
            .into_iter()
            .filter_map(|pair| routine.analysis.plan(pair.first, pair.second).ok());
        fusions.extend(plans.map(|plan| Fusion { routine, plan, heading: Vec::new(), seam: None }));
    }
    library.rewrite(text, code, &fusions).0
}
