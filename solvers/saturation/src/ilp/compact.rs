//! The compact model: one variable for each node, and a few for each value with several killers.

use good_lp::{Expression, constraint, variable};

use super::IlpError;
use super::program::{Program, halted};
use crate::cut::lattice::{Lattice, Reach};
use crate::cut::model::Model;
use crate::cut::reduce::tidy;
use crate::{Deadline, Instance, Outcome};

/// The saturation, by an integer program over one cut of the graph.
///
/// A variable says whether a node has run. Each value with several potential killers has a join,
/// which counts its death, and meets, tied together by one row. No node is fixed or merged first:
/// the search is the back end's alone.
pub fn ilp(instance: Instance<'_>, deadline: Deadline) -> Result<Outcome, IlpError> {
    let stated = Model::new(instance, None, deadline).and_then(|(model, problem)| {
        let problem = tidy(&problem);
        Ok((model, Lattice::new(&problem, &Reach::new(&problem), deadline)?, problem))
    });
    let (model, lattice, problem) = match stated {
        Ok(stated) => stated,
        Err(halt) => return Ok(halted(instance, halt)),
    };

    let mut program = Program::default();
    let mut columns: Vec<_> = problem.weights.iter().map(|&weight| program.add_binary(weight)).collect();
    for (members, &cost) in problem.products.iter().zip(&problem.costs) {
        let join = columns.len();
        columns.push(program.add_binary(-cost));
        columns.extend(members[1..].iter().map(|_| program.variables.add(variable().clamp(0, 1))));
        let join_and_meets: Expression = columns[join..].iter().sum();
        let members: Expression = members.iter().map(|&member| columns[member as usize]).sum();
        program.rows.push(constraint!(members <= join_and_meets));
    }
    let arcs =
        lattice.forced.pairs().map(|(node, forced)| (columns[node as usize], columns[forced as usize]));
    program.rows.extend(arcs.map(|(node, forced)| constraint!(node <= forced)));

    program.solve(instance, &columns[..problem.len()], deadline, |values| {
        let mut chosen: Vec<bool> = Vec::with_capacity(values.len());
        for (value, preds) in values.into_iter().zip(problem.preds.iter()) {
            chosen.push(value > 0.5 && preds.iter().all(|&pred| chosen[pred as usize]));
        }
        model.answer(&chosen)
    })
}
