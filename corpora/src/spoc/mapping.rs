//! The records of `mappings.jsonl`, both ways.

use std::borrow::Cow;

use foldhash::HashMap;
use highwater_spoc::{Alu, Call, Dag, Depth, Image, Mapping, Optimised, Stage, Step, Tap};
use serde::{Deserialize, Serialize};

use super::SpocFault;
use super::program::ProgramText;
use crate::{InputError, Record};

/// One line of `mappings.jsonl`; serde writes it. Other fields beside its own are ignored, so a
/// caller may flatten it into a larger record.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(expecting = "a mapping: an object with `instance`, `solver`, `depth`, `calls` and `steps`")]
pub struct MappingRecord<'a> {
    /// The program's name. An empty one is not written.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub instance: String,
    /// The mapper's name.
    pub solver: String,
    depth: usize,
    calls: usize,
    steps: Vec<StepText>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    program: Option<ProgramText<'a>>,
    #[serde(skip)]
    line: Option<u64>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a step: a call, or an object with `host`")]
struct StepText {
    #[serde(skip_serializing_if = "Option::is_none")]
    load: Option<[Option<ImageText>; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stages: Option<Vec<StageText>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    store: Option<[Option<ImageText>; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<usize>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(untagged, expecting = "an image is the name of an input, or the index of an op")]
enum ImageText {
    Vertex(usize),
    Input(String),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a stage: an object")]
struct StageText {
    #[serde(skip_serializing_if = "Option::is_none")]
    poc: Option<[Option<usize>; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    alu: Option<AluText>,
    #[serde(skip_serializing_if = "Option::is_none")]
    select: Option<[Option<TapText>; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<[Option<usize>; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    measure: Option<[bool; 2]>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object with `op` and `sides`")]
struct AluText {
    op: usize,
    sides: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(remote = "Tap", rename_all = "lowercase")]
enum TapName {
    P0,
    P1,
    Alu,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
struct TapText(#[serde(with = "TapName")] Tap);

impl<'a> MappingRecord<'a> {
    /// The record of a mapping of `program`. It carries the program if algebra changed it.
    pub fn new(instance: &str, solver: &str, program: &Optimised, mapping: &Mapping) -> Self {
        let written = program.dag().program();
        let name = |image| match image {
            Image::Input(index) => ImageText::Input(written.inputs.get(index).cloned().unwrap_or_default()),
            Image::Vertex(index) => ImageText::Vertex(index),
        };
        let steps = mapping.steps.iter().map(|step| match step {
            Step::Host(vertex) => StepText { host: Some(*vertex), ..StepText::default() },
            Step::Call(call) => StepText {
                load: Some(call.load.map(|image| image.map(name))),
                stages: Some(call.stages.iter().map(StageText::from).collect()),
                store: Some(call.store.map(|image| image.map(name))),
                host: None,
            },
        });
        Self {
            instance: instance.to_owned(),
            solver: solver.to_owned(),
            depth: mapping.depth.get(),
            calls: mapping.call_count(),
            steps: steps.collect(),
            program: program.is_rewritten().then(|| ProgramText::new(written)),
            line: None,
        }
    }

    /// Makes it carry the program in any case, as it must if no JSON file has that.
    pub fn with_program(self, program: &Optimised) -> Self {
        Self { program: Some(ProgramText::new(program.dag().program())), ..self }
    }

    /// Reads a record. [`MappingRecord::instance`] then tells which program it is for.
    pub fn read(record: &'a Record) -> Result<Self, InputError> {
        let read = serde_json::from_slice(&record.text)
            .map_err(|error| InputError::from_json(&error, record.line))?;
        Ok(Self { line: Some(record.line), ..read })
    }

    /// The mapping, and the program whose vertices it names: the record's own, or else `plain`.
    /// Neither the mapping nor a rewriting is checked here.
    pub fn resolve(self, plain: &Dag) -> Result<(Cow<'_, Dag>, Mapping), InputError> {
        let line = self.line;
        let located = |fault: SpocFault| InputError { line, cause: fault.into() };
        let dag = match self.program {
            Some(text) => Cow::Owned(text.into_dag(|_| None).map_err(|error| InputError { line, ..error })?),
            None => Cow::Borrowed(plain),
        };
        let inputs = dag.program().inputs.iter().map(String::as_str).zip(dag.inputs()).collect();
        let steps = self.steps.into_iter().enumerate().map(|(index, step)| step.resolve(index, &inputs));
        let steps = steps.collect::<Result<_, _>>().map_err(located)?;
        let mapping =
            Mapping { depth: Depth::new(self.depth).map_err(|error| located(error.into()))?, steps };
        if mapping.call_count() != self.calls {
            return Err(located(SpocFault::CallCount { claimed: self.calls, made: mapping.call_count() }));
        }
        Ok((dag, mapping))
    }
}

impl StepText {
    fn resolve(self, index: usize, inputs: &HashMap<&str, Image>) -> Result<Step, SpocFault> {
        let image = |text| match text {
            ImageText::Vertex(index) => Ok(Image::Vertex(index)),
            ImageText::Input(name) => inputs.get(name.as_str()).copied().ok_or(SpocFault::UnknownInput(name)),
        };
        let images = |texts: [Option<ImageText>; 2]| -> Result<_, SpocFault> {
            let [first, second] = texts.map(|text| text.map(image).transpose());
            Ok([first?, second?])
        };
        match self {
            Self { load: None, stages: None, store: None, host: Some(vertex) } => Ok(Step::Host(vertex)),
            Self { load: Some(load), stages: Some(stages), store: Some(store), host: None } => {
                let stages = stages.into_iter().map(Stage::from).collect();
                Ok(Step::Call(Call { load: images(load)?, stages, store: images(store)? }))
            }
            _ => Err(SpocFault::NotAStep(index)),
        }
    }
}

impl From<&Stage> for StageText {
    fn from(stage: &Stage) -> Self {
        let idle = Stage::default();
        Self {
            poc: (stage.poc != idle.poc).then_some(stage.poc),
            alu: stage.alu.clone().map(|Alu { vertex, sides }| AluText { op: vertex, sides }),
            select: (stage.select != idle.select).then(|| stage.select.map(|tap| tap.map(TapText))),
            threshold: (stage.threshold != idle.threshold).then_some(stage.threshold),
            measure: (stage.measure != idle.measure).then_some(stage.measure),
        }
    }
}

impl From<StageText> for Stage {
    fn from(text: StageText) -> Self {
        Self {
            poc: text.poc.unwrap_or_default(),
            alu: text.alu.map(|AluText { op, sides }| Alu { vertex: op, sides }),
            select: text.select.map_or(Tap::STRAIGHT, |taps| taps.map(|tap| tap.map(|tap| tap.0))),
            threshold: text.threshold.unwrap_or_default(),
            measure: text.measure.unwrap_or_default(),
        }
    }
}
