//! Checks a mapping against the rules of the machine. It shares no logic with the optimiser or the
//! mappers.
//!
//! It replays the mapping on symbols: a side carries the number of an image, and a unit may run a
//! vertex only if it gets that vertex's operands and the parameters were known before the call. At
//! the end each output must be stored and each measure taken. So a mapping shows that its number of
//! calls is enough. It says nothing of a lower bound.

mod error;
mod numbering;

pub use error::{MappingError, MappingFault};
use numbering::Numbering;

use crate::{Call, Dag, Image, Mapping, Stage, Step, Tap, Unit};

/// A mapping that [`check_mapping`] accepted, and what the replay found out.
#[derive(Clone, Debug)]
pub struct Checked<'a> {
    dag: &'a Dag,
    mapping: &'a Mapping,
    numbering: Numbering,
    readings: Vec<Reading>,
}

/// The first measure of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    /// The call, by its place in [`Mapping::steps`].
    pub step: usize,
    /// The stage of that call.
    pub stage: usize,
    /// The side.
    pub side: usize,
    /// The [number](Checked::number) of the image.
    pub image: usize,
}

impl<'a> Checked<'a> {
    /// The program.
    pub fn dag(&self) -> &'a Dag {
        self.dag
    }

    /// The mapping.
    pub fn mapping(&self) -> &'a Mapping {
        self.mapping
    }

    /// A number that all the names of one image share. An input's is its place among the inputs.
    pub fn number(&self, image: Image) -> usize {
        self.numbering.of(image)
    }

    /// Where each measured image is first measured, in the order of the steps.
    pub fn readings(&self) -> &[Reading] {
        &self.readings
    }
}

/// Checks that `mapping` obeys the machine, and gives every output and every measure of `dag`.
pub fn check_mapping<'a>(dag: &'a Dag, mapping: &'a Mapping) -> Result<Checked<'a>, MappingError> {
    let numbering = Numbering::new(dag);
    let mut replay = Replay {
        is_stored: (0..numbering.count()).map(|number| number < dag.inputs().count()).collect(),
        known_after: vec![None; numbering.count()],
        is_settled: vec![false; dag.writes().len()],
        step: 0,
        found: Checked { dag, mapping, numbering, readings: Vec::new() },
    };
    for (index, step) in mapping.steps.iter().enumerate() {
        match step {
            Step::Call(call) => replay.call(call),
            Step::Host(vertex) => replay.host(*vertex),
        }
        .map_err(|fault| MappingError { step: Some(index), fault })?;
        replay.step += 1;
    }
    let at_the_end = |fault| Err(MappingError { step: None, fault });
    if let Some(missing) =
        dag.outputs().iter().position(|&image| !replay.is_stored[replay.found.number(image)])
    {
        return at_the_end(MappingFault::OutputMissing(dag.program().outputs[missing].clone()));
    }
    match dag.writes().iter().find(|write| !replay.has_results(write.vertex)) {
        Some(write) => at_the_end(MappingFault::ResultMissing(write.vertex)),
        None => Ok(replay.found),
    }
}

type Carried = [Option<usize>; 2];

struct Replay<'a> {
    found: Checked<'a>,
    is_stored: Vec<bool>,
    /// The step that first measured each image, or that ran each host operation.
    known_after: Vec<Option<usize>>,
    is_settled: Vec<bool>,
    step: usize,
}

impl Replay<'_> {
    fn host(&mut self, vertex: usize) -> Result<(), MappingFault> {
        let inputs =
            &self.found.dag.vertices().get(vertex).ok_or(MappingFault::UnknownVertex(vertex))?.inputs;
        let operands = inputs.iter().map(|&image| self.stored(image).map(Some));
        let number = self.run(vertex, Unit::Host, &operands.collect::<Result<Vec<_>, _>>()?)?;
        if self.found.dag.vertices()[vertex].output.is_some() {
            self.is_stored[number] = true;
        } else {
            self.known_after[number].get_or_insert(self.step);
        }
        Ok(())
    }

    fn call(&mut self, call: &Call) -> Result<(), MappingFault> {
        let depth = self.found.mapping.depth.get();
        if call.stages.len() > depth {
            return Err(MappingFault::TooDeep { stages: call.stages.len(), depth });
        }
        let [first, second] = call.load.map(|image| image.map(|image| self.stored(image)).transpose());
        let mut sides = [first?, second?];
        for (index, stage) in call.stages.iter().enumerate() {
            sides = self.stage(stage, sides)?;
            for side in (0..2).filter(|&side| stage.measure[side]) {
                let image = sides[side].ok_or(MappingFault::NothingMeasured)?;
                if self.known_after[image].is_none() {
                    self.known_after[image] = Some(self.step);
                    self.found.readings.push(Reading { step: self.step, stage: index, side, image });
                }
            }
        }
        for (image, carried) in call.store.into_iter().zip(sides) {
            let Some(image) = image else { continue };
            let number = self.number(image)?;
            if carried != Some(number) {
                return Err(MappingFault::WrongStore(image));
            }
            self.is_stored[number] = true;
        }
        Ok(())
    }

    fn stage(&mut self, stage: &Stage, entering: Carried) -> Result<Carried, MappingFault> {
        let [p0, p1] = self.each_side(stage.poc, Unit::Poc, entering)?;
        let mut result = None;
        if let Some(alu) = &stage.alu {
            let operands: &[_] = match alu.sides[..] {
                [] => &[],
                [0] => &[p0],
                [1] => &[p1],
                [0, 1] => &[p0, p1],
                [1, 0] => &[p1, p0],
                _ => return Err(MappingFault::WrongSides(alu.vertex)),
            };
            result = Some(self.run(alu.vertex, Unit::Alu, operands)?);
        }
        let selected = stage.select.map(|tap| match tap? {
            Tap::P0 => p0,
            Tap::P1 => p1,
            Tap::Alu => result,
        });
        self.each_side(stage.threshold, Unit::Threshold, selected)
    }

    fn each_side(
        &mut self,
        vertices: [Option<usize>; 2],
        unit: Unit,
        mut sides: Carried,
    ) -> Result<Carried, MappingFault> {
        for (vertex, side) in vertices.into_iter().zip(&mut sides) {
            if let Some(vertex) = vertex {
                *side = Some(self.run(vertex, unit, &[*side])?);
            }
        }
        Ok(sides)
    }

    /// The number of what `vertex` computes, if it may run here and now.
    fn run(&mut self, index: usize, unit: Unit, given: &[Option<usize>]) -> Result<usize, MappingFault> {
        let dag = self.found.dag;
        let vertex = dag.vertices().get(index).ok_or(MappingFault::UnknownVertex(index))?;
        if vertex.unit != unit {
            return Err(MappingFault::WrongUnit { vertex: index, unit });
        }
        let expected: Vec<_> = self.found.numbering.operands(dag, index).into_iter().map(Some).collect();
        let is_swapped = vertex.operation.commutes() && given.iter().rev().eq(&expected);
        if given != expected && !is_swapped {
            return Err(MappingFault::WrongOperands(index));
        }
        let sources = dag.settle(vertex.reads.iter().copied(), &mut self.is_settled);
        match sources
            .into_iter()
            .map(|write| dag.writes()[write].vertex)
            .find(|&source| !self.has_results(source))
        {
            Some(needed) => Err(MappingFault::TooEarly { vertex: index, needed }),
            None => Ok(self.found.number(Image::Vertex(index))),
        }
    }

    /// Whether the steps before this one did all the image work behind a vertex's own results.
    fn has_results(&self, index: usize) -> bool {
        let vertex = &self.found.dag.vertices()[index];
        let source = match vertex.unit {
            Unit::Measure => vertex.inputs[0],
            Unit::Host => Image::Vertex(index),
            _ => return true,
        };
        self.known_after[self.found.number(source)].is_some_and(|step| step < self.step)
    }

    fn number(&self, image: Image) -> Result<usize, MappingFault> {
        let exists = match image {
            Image::Input(index) => index < self.found.dag.program().inputs.len(),
            Image::Vertex(index) => {
                self.found.dag.vertices().get(index).is_some_and(|vertex| vertex.output.is_some())
            }
        };
        if exists { Ok(self.found.number(image)) } else { Err(MappingFault::NotAnImage(image)) }
    }

    fn stored(&self, image: Image) -> Result<usize, MappingFault> {
        Some(self.number(image)?)
            .filter(|&number| self.is_stored[number])
            .ok_or(MappingFault::NotStored(image))
    }
}
