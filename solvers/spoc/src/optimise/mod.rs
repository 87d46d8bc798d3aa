//! The optimiser.
//!
//! `flow` does what is always done: it sees through copies, merges common subexpressions and the
//! measures of one image, and drops dead code. That needs no new program, since a mapping may name
//! an image by any statement that computes it. Algebra does: `rewrite` applies the `rules`.

mod flow;
mod rewrite;
mod rules;

pub(crate) use flow::{Flow, Kind, Node};

use crate::Dag;

/// A rewrite can expose a common subexpression, and that another rewrite. Real programs take one or
/// two rounds; the cap keeps contrived ones linear.
const MAX_ROUNDS: usize = 16;

/// Whether the optimiser may use algebra.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algebra {
    /// Identities that hold for every pixel value, in every [`PixelType`](crate::PixelType).
    On,
    /// None: mappings refer to the program as it was written.
    Off,
}

/// A program that is ready for the mappers.
#[derive(Clone, Debug)]
pub struct Optimised {
    dag: Dag,
    is_rewritten: bool,
    pub(crate) flow: Flow,
}

/// Optimises a program. It keeps every output, and every scalar result.
pub fn optimise(plain: &Dag, algebra: Algebra) -> Optimised {
    let mut current = Optimised { dag: plain.clone(), is_rewritten: false, flow: Flow::new(plain) };
    for _ in 0..if algebra == Algebra::On { MAX_ROUNDS } else { 0 } {
        let (program, has_changed) = rewrite::rewrite(&current.dag, &current.flow);
        // After a change, one more round sweeps away the statements that it left dead.
        if has_changed || current.is_rewritten {
            // Only the limit on size can refuse it, because of the copies to the outputs.
            let Ok(dag) = Dag::new(program) else { break };
            current = Optimised { flow: Flow::new(&dag), dag, is_rewritten: true };
        }
        if !has_changed {
            break;
        }
    }
    current
}

impl Optimised {
    /// The program whose vertices the mappings name. Its statements keep their source lines.
    pub fn dag(&self) -> &Dag {
        &self.dag
    }

    /// Whether algebra changed the program, so that [`Optimised::dag`] is not the plain one.
    pub fn is_rewritten(&self) -> bool {
        self.is_rewritten
    }

    /// The operations left, without copies and host arithmetic. All measures of an image are one.
    pub fn operation_count(&self) -> usize {
        self.flow.nodes.iter().filter(|node| !matches!(node.kind, Kind::Input | Kind::Gate)).count()
    }
}
