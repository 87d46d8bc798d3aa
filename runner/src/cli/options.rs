//! The options that the commands share.

use std::time::Duration;

use clap::Args;
use clap::builder::PossibleValuesParser;

use crate::study::{STUDIES, Selection, Settings, Study};

#[derive(Args)]
pub struct SolveOptions {
    /// The time limit for each solver on each graph and register type, such as 500ms, 10s or 2h
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = parse_time)]
    timeout: Duration,

    /// Analyse each loop body as this many copies
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub unroll: u32,
}

impl SolveOptions {
    /// No `studies` means all. A study runs those of its solvers that are named, or else its defaults.
    pub fn settings(&self, studies: &[String], solvers: &[String], keeps_witnesses: bool) -> Settings {
        let is_named = |names: &[String], name: &str| names.iter().any(|given| given == name);
        let selected = STUDIES
            .iter()
            .enumerate()
            .filter(|(_, study)| studies.is_empty() || is_named(studies, study.name()));
        let studies = selected.map(|(index, study)| {
            let all = study.solvers();
            let uses_defaults = !all.iter().any(|solver| is_named(solvers, solver.name));
            let is_wanted =
                |&at: &usize| is_named(solvers, all[at].name) || uses_defaults && all[at].is_default;
            Selection { study: index, solvers: (0..all.len()).filter(is_wanted).collect() }
        });
        Settings {
            studies: studies.collect(),
            time_limit: self.timeout,
            unroll: self.unroll,
            keeps_witnesses,
        }
    }
}

pub fn study_names() -> PossibleValuesParser {
    STUDIES.map(|study| study.name()).into()
}

pub fn solver_names(studies: &[&dyn Study]) -> PossibleValuesParser {
    PossibleValuesParser::new(studies.iter().flat_map(|study| study.solvers()).map(|solver| solver.name))
}

/// A time with its unit; a bare number is seconds.
fn parse_time(text: &str) -> Result<Duration, String> {
    let time = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string())?,
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string())?,
    };
    if time.is_zero() { Err("the limit must be above zero".into()) } else { Ok(time) }
}
