//! A good closed set in near-linear time.

use super::charge::Charges;
use super::problem::Problem;
use super::reduce::reduce_briefly;
use crate::{Deadline, Halt};

/// One sweep each way settles the nodes whose best place is plain. Each product that is left is then
/// charged to its last member, which leaves one minimum cut.
pub(crate) fn estimate(problem: &Problem, deadline: Deadline) -> Result<Vec<bool>, Halt> {
    let (kernel, lift) = reduce_briefly(problem);
    if kernel.len() == 0 {
        return Ok(lift.apply(Vec::new()));
    }
    Ok(lift.apply(Charges::new(&kernel).solve(&kernel, |_| 0.0, deadline)?.chosen))
}
