//! What can be wrong with a mapping.

use crate::{Image, Unit};

/// Why a mapping does not compute its program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{fault}", step.map_or(String::new(), |index| format!("step {index}: ")))]
pub struct MappingError {
    /// The step at fault, from 0, unless the fault shows only at the end.
    pub step: Option<usize>,
    /// What is wrong.
    pub fault: MappingFault,
}

/// The kinds of fault in a mapping.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants")]
pub enum MappingFault {
    #[error("the call has {stages} stages, but the pipeline has {depth}")]
    TooDeep { stages: usize, depth: usize },
    #[error("there is no op {0}")]
    UnknownVertex(usize),
    #[error("{} is no image", describe(*.0))]
    NotAnImage(Image),
    #[error("{} is read before it is stored", describe(*.0))]
    NotStored(Image),
    #[error("op {vertex} cannot run on {unit}")]
    WrongUnit { vertex: usize, unit: Unit },
    #[error("op {0} gets the wrong images")]
    WrongOperands(usize),
    #[error("op {0} reads one side twice, or no such side")]
    WrongSides(usize),
    #[error("op {vertex} needs the result of op {needed}, which no earlier step gives")]
    TooEarly { vertex: usize, needed: usize },
    #[error("a side that carries no image is measured")]
    NothingMeasured,
    #[error("{} is stored from a side that does not carry it", describe(*.0))]
    WrongStore(Image),
    #[error("the output `{0}` is never stored")]
    OutputMissing(String),
    #[error("the result of op {0} is never measured")]
    ResultMissing(usize),
}

fn describe(image: Image) -> String {
    match image {
        Image::Input(index) => format!("input {index}"),
        Image::Vertex(index) => format!("op {index}"),
    }
}
