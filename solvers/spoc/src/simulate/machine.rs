//! Streams pixels through the stages of a mapping.
//!
//! A unit computes on whatever pixels reach it, and a parameter on whatever the measure units saw.
//! The checker's numbers serve only as addresses, and its verdict as the promise that each is filled.

use foldhash::HashMap;

use super::world::Scalars;
use super::{Effects, Trial};
use crate::{Call, Checked, Image, Picture, Stage, Step, Unit};

pub(super) fn run(checked: &Checked<'_>, trial: Trial) -> Effects {
    let (dag, program) = (checked.dag(), checked.dag().program());
    let mut machine = Machine {
        checked,
        trial,
        memory: program.inputs.iter().map(|name| trial.input(name)).enumerate().collect(),
        measured: HashMap::default(),
        values: vec![0; dag.writes().len()],
        is_settled: vec![false; dag.writes().len()],
    };
    for (index, step) in checked.mapping().steps.iter().enumerate() {
        match *step {
            Step::Call(ref call) => machine.call(index, call),
            Step::Host(vertex) if dag.vertices()[vertex].output.is_some() => {
                let operands = machine.operands(vertex);
                let picture = machine.compute(vertex, &operands.iter().collect::<Vec<_>>());
                machine.memory.insert(checked.number(Image::Vertex(vertex)), picture);
            }
            Step::Host(_) => {}
        }
    }
    machine.settle(0..dag.writes().len());
    let images = program.outputs.iter().cloned().zip(dag.outputs().iter().map(|&image| machine.load(image)));
    let results =
        machine.values.iter().enumerate().map(|(write, &value)| (dag.target(write).to_owned(), value));
    Effects { images: images.collect(), results: results.collect() }
}

type Carried = [Option<Picture>; 2];

struct Machine<'a> {
    checked: &'a Checked<'a>,
    trial: Trial,
    memory: HashMap<usize, Picture>,
    /// What the measure units saw.
    measured: HashMap<usize, Picture>,
    /// The value of each write that is settled.
    values: Vec<i64>,
    is_settled: Vec<bool>,
}

impl Machine<'_> {
    fn load(&self, image: Image) -> Picture {
        self.memory[&self.checked.number(image)].clone()
    }

    fn operands(&self, vertex: usize) -> Vec<Picture> {
        let vertex = &self.checked.dag().vertices()[vertex];
        let source = if vertex.unit == Unit::Measure { &self.measured } else { &self.memory };
        vertex.inputs.iter().map(|&image| source[&self.checked.number(image)].clone()).collect()
    }

    fn call(&mut self, step: usize, call: &Call) {
        let readings = self.checked.readings();
        let readings = &readings[readings.partition_point(|reading| reading.step < step)..];
        let mut readings = readings.iter().take_while(|reading| reading.step == step).peekable();
        let mut sides = call.load.map(|image| image.map(|image| self.load(image)));
        for (index, stage) in call.stages.iter().enumerate() {
            sides = self.stage(stage, sides);
            while let Some(reading) = readings.next_if(|reading| reading.stage == index) {
                self.measured.extend(sides[reading.side].clone().map(|picture| (reading.image, picture)));
            }
        }
        for (image, picture) in call.store.into_iter().zip(sides) {
            self.memory.extend(image.map(|image| self.checked.number(image)).zip(picture));
        }
    }

    fn stage(&mut self, stage: &Stage, entering: Carried) -> Carried {
        let filtered = self.each_side(stage.poc, entering);
        let result = stage.alu.as_ref().map(|alu| {
            let operands: Vec<&Picture> = alu.sides.iter().flat_map(|&side| &filtered[side]).collect();
            self.compute(alu.vertex, &operands)
        });
        let taps = [&filtered[0], &filtered[1], &result];
        self.each_side(stage.threshold, stage.select.map(|tap| taps[tap? as usize].clone()))
    }

    fn each_side(&mut self, vertices: [Option<usize>; 2], mut sides: Carried) -> Carried {
        for (vertex, side) in vertices.into_iter().zip(&mut sides) {
            if let (Some(vertex), Some(picture)) = (vertex, side) {
                *picture = self.compute(vertex, &[picture]);
            }
        }
        sides
    }

    fn compute(&mut self, vertex: usize, operands: &[&Picture]) -> Picture {
        let dag = self.checked.dag();
        self.settle(dag.vertices()[vertex].reads.iter().copied());
        self.scalars_of(vertex).image(dag.program(), dag.statement(vertex), operands)
    }

    fn settle(&mut self, wanted: impl IntoIterator<Item = usize>) {
        let dag = self.checked.dag();
        for index in dag.settle(wanted, &mut self.is_settled) {
            let write = &dag.writes()[index];
            let operands = self.operands(write.vertex);
            let results = self
                .scalars_of(write.vertex)
                .results(dag.statement(write.vertex), &operands.iter().collect::<Vec<_>>());
            self.values[index] = results[write.position];
        }
    }

    /// The scalars that a vertex names, as they are at its place in the program.
    fn scalars_of(&self, vertex: usize) -> Scalars {
        let dag = self.checked.dag();
        let mut writes: Vec<usize> =
            dag.vertices()[vertex].reads.iter().flat_map(|&write| dag.parts(write)).collect();
        writes.sort_unstable();
        let mut scalars = Scalars::new(self.trial);
        writes.into_iter().for_each(|write| scalars.assign(dag.target(write), self.values[write]));
        scalars
    }
}
