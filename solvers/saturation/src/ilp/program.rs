//! An integer program, and what its result says of the saturation.

use good_lp::{Constraint, Expression, ProblemVariables, Variable, variable};

use super::IlpError;
use super::backend::{self, Run};
use crate::{Answer, Deadline, Halt, Instance, Outcome, Status};

/// A program that maximises a number of values.
#[derive(Default)]
pub(super) struct Program {
    pub variables: ProblemVariables,
    pub objective: Expression,
    pub rows: Vec<Constraint>,
}

impl Program {
    pub fn add_binary(&mut self, gain: i32) -> Variable {
        let column = self.variables.add(variable().binary());
        self.objective.add_mul(gain, column);
        column
    }

    /// Solves it, and has `read` turn the values of the `wanted` variables into an answer.
    ///
    /// A back end that is stopped may return values that break the rows, so `read` must make a true
    /// answer of any values. The answer counts as proved only if it reaches the back end's bound.
    pub fn solve(
        self,
        instance: Instance<'_>,
        wanted: &[Variable],
        deadline: Deadline,
        read: impl FnOnce(Vec<f64>) -> Answer,
    ) -> Result<Outcome, IlpError> {
        if deadline.has_passed() {
            return Ok(halted(instance, Halt::Time));
        }
        let Run { values, bound, is_finished } = backend::run(self, wanted, deadline)?;
        let bound = bound.map_or(usize::MAX, |bound| (bound + 1e-4) as usize).min(instance.value_count());
        let otherwise = if is_finished { Status::Heuristic } else { Status::Halted(Halt::Time) };
        Ok(Outcome::bounded(values.map(read), bound, otherwise))
    }
}

/// The outcome when a limit strikes before the back end starts.
pub(super) fn halted(instance: Instance<'_>, halt: Halt) -> Outcome {
    Outcome::bounded(None, instance.value_count(), Status::Halted(halt))
}
