use super::charge::Charges;
use super::problem::Problem;
use super::reduce::reduce;
use crate::{Deadline, Halt};

pub(crate) fn estimate(problem: &Problem, deadline: Deadline) -> Result<Vec<bool>, Halt> {
    let (kernel, lift) = reduce(problem);
    Ok(lift.apply(Charges::new(&kernel).solve(&kernel, |_| 0.0, deadline)?.chosen))
}
