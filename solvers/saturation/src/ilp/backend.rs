//! The one place that knows the back ends.

use good_lp::{Solution, SolutionStatus, SolverModel, Variable};

use super::IlpError;
use super::program::Program;
use crate::Deadline;

/// The name of the back end that was built in.
pub const ILP_BACKEND: &str = selected::NAME;

/// What a back end returned.
pub(super) struct Run {
    pub values: Option<Vec<f64>>,
    /// A proved bound on the objective, if the back end gives one.
    pub bound: Option<f64>,
    pub is_finished: bool,
}

pub(super) fn run(program: Program, wanted: &[Variable], deadline: Deadline) -> Result<Run, IlpError> {
    let Program { variables, objective, rows } = program;
    // CBC has marked wrong answers optimal when maximising, so the negative is minimised.
    let problem = variables.minimise(-objective.clone()).using(selected::solver).with_all(rows);
    let seconds = deadline.remaining().map(|left| left.as_secs_f64().max(1e-3));
    let result = selected::configure(problem, seconds).solve();
    let is_late = deadline.has_passed();
    match result {
        Ok(solution) => {
            // A back end that is cut off in its presolve can claim to have finished.
            let is_finished = !is_late && !matches!(solution.status(), SolutionStatus::TimeLimit);
            let bound =
                if is_finished { Some(solution.eval(objective).round()) } else { selected::bound(&solution) };
            let values = wanted.iter().map(|&column| solution.value(column)).collect();
            Ok(Run { values: Some(values), bound, is_finished })
        }
        Err(_) if is_late => Ok(Run { values: None, bound: None, is_finished: false }),
        Err(error) => Err(IlpError(error.to_string())),
    }
}

#[cfg(feature = "highs")]
mod selected {
    pub use good_lp::highs as solver;
    use good_lp::solvers::highs::{HighsProblem, HighsSolution};

    pub const NAME: &str = "HiGHS";

    pub fn configure(problem: HighsProblem, seconds: Option<f64>) -> HighsProblem {
        let problem = problem.set_threads(1).set_option("mip_rel_gap", 0.0).set_option("mip_abs_gap", 0.99);
        problem.set_time_limit(seconds.unwrap_or(f64::INFINITY))
    }

    /// good_lp does not pass HiGHS's bound on.
    pub fn bound(_: &HighsSolution) -> Option<f64> {
        None
    }
}

#[cfg(all(feature = "cbc", not(feature = "highs")))]
mod selected {
    // Links the library that the bindings call.
    use cbc_src as _;
    pub use good_lp::coin_cbc as solver;
    use good_lp::solvers::coin_cbc::{CoinCbcProblem, CoinCbcSolution};
    use good_lp::{Solution, SolutionStatus};

    pub const NAME: &str = "CBC";

    pub fn configure(mut problem: CoinCbcProblem, seconds: Option<f64>) -> CoinCbcProblem {
        problem.set_parameter("slogLevel", "0");
        if let Some(seconds) = seconds {
            // good_lp's own setting would round up to whole seconds, of the process's CPU time.
            problem.set_parameter("timeMode", "elapsed");
            problem.set_parameter("seconds", &seconds.to_string());
        }
        problem
    }

    pub fn bound(solution: &CoinCbcSolution) -> Option<f64> {
        let bound = -solution.model().best_possible_value();
        (matches!(solution.status(), SolutionStatus::TimeLimit) && bound >= 1.0).then_some(bound)
    }
}

#[cfg(not(any(feature = "cbc", feature = "highs")))]
mod selected {
    use good_lp::WithTimeLimit;
    pub use good_lp::microlp as solver;
    use good_lp::solvers::microlp::{MicroLpProblem, MicroLpSolution};

    pub const NAME: &str = "microlp";

    pub fn configure(problem: MicroLpProblem, seconds: Option<f64>) -> MicroLpProblem {
        seconds.into_iter().fold(problem, WithTimeLimit::with_time_limit)
    }

    pub fn bound(_: &MicroLpSolution) -> Option<f64> {
        None
    }
}
