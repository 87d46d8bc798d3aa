//! What a mapper returns: the calls of the accelerator, stage by stage.

use crate::Image;

/// The deepest pipeline.
pub const MAX_DEPTH: usize = 1024;

/// The number of stages in the pipeline: from 1 to [`MAX_DEPTH`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Depth(usize);

/// A number that is no [`Depth`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the depth must be from 1 to {MAX_DEPTH}, not {0}")]
pub struct DepthError(pub usize);

impl Depth {
    /// The depth of the SPoC that was built.
    pub const DEFAULT: Self = Self(8);

    /// Checks a number of stages.
    pub fn new(stages: usize) -> Result<Self, DepthError> {
        if (1..=MAX_DEPTH).contains(&stages) { Ok(Self(stages)) } else { Err(DepthError(stages)) }
    }

    /// The number of stages.
    pub fn get(self) -> usize {
        self.0
    }
}

/// How a program runs. It names operations by their vertices in a [`Dag`](crate::Dag).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    /// The pipeline that it is for.
    pub depth: Depth,
    /// What happens, in order. Copies and host arithmetic are not listed.
    pub steps: Vec<Step>,
}

/// One step of a mapping.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// One pass through the pipeline.
    Call(Call),
    /// A vertex that SPoC cannot run, on the host.
    Host(usize),
}

/// One pass through the pipeline. Each pair is for sides 0 and 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call<I = Image> {
    /// The images that enter the first stage.
    pub load: [Option<I>; 2],
    /// The stages. Idle ones may be left out.
    pub stages: Vec<Stage>,
    /// The images kept from the last stage.
    pub store: [Option<I>; 2],
}

/// One stage. Its units work in the order of the fields; the default is idle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stage {
    /// The vertex on each side's POC.
    pub poc: [Option<usize>; 2],
    /// What the ALU does.
    pub alu: Option<Alu>,
    /// What each side's multiplexer takes.
    pub select: [Option<Tap>; 2],
    /// The vertex on each side's thresholder.
    pub threshold: [Option<usize>; 2],
    /// Whether each side's final image is measured.
    pub measure: [bool; 2],
}

/// The work of one ALU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alu {
    /// The vertex.
    pub vertex: usize,
    /// The side that each operand comes from.
    pub sides: Vec<usize>,
}

/// What a multiplexer can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tap {
    /// What leaves the POC of side 0.
    P0,
    /// What leaves the POC of side 1.
    P1,
    /// What leaves the ALU.
    Alu,
}

impl Tap {
    /// Each side keeps its own image.
    pub const STRAIGHT: [Option<Self>; 2] = [Some(Self::P0), Some(Self::P1)];
}

impl Default for Stage {
    fn default() -> Self {
        Self { poc: [None; 2], alu: None, select: Tap::STRAIGHT, threshold: [None; 2], measure: [false; 2] }
    }
}

impl Stage {
    /// The vertices on its POCs, its ALU and its thresholders.
    pub fn vertices(&self) -> impl Iterator<Item = usize> + use<> {
        let alu = self.alu.as_ref().map(|alu| alu.vertex);
        self.poc.into_iter().chain([alu]).chain(self.threshold).flatten()
    }

    /// Whether any unit but a multiplexer works.
    pub fn is_busy(&self) -> bool {
        self.vertices().next().is_some() || self.measure.contains(&true)
    }
}

impl<I> Call<I> {
    /// Its loads plus its stores.
    pub fn images_moved(&self) -> usize {
        self.load.iter().chain(&self.store).flatten().count()
    }
}

impl Mapping {
    /// The steps that are calls.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.steps.iter().filter_map(|step| if let Step::Call(call) = step { Some(call) } else { None })
    }

    /// The number of calls, which is the run time.
    pub fn call_count(&self) -> usize {
        self.calls().count()
    }

    /// Loads plus stores, over all calls.
    pub fn images_moved(&self) -> usize {
        self.calls().map(Call::images_moved).sum()
    }
}
