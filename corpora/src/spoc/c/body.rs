//! The statements of the regenerated function.

use std::collections::{BTreeMap, BTreeSet};

use highwater_spoc::{Call, Checked, Image, Stage, Step, Tap};

use super::scalars::Scalars;
use super::variables::Variables;
use super::{Lines, describe, input, output};

/// The declarations that the body needs, and the body.
pub(super) fn write<'a>(checked: &'a Checked<'a>, variables: &'a Variables<'a>) -> (Vec<String>, String) {
    let scalars = Scalars::new(checked, variables);
    let mut body = Body {
        checked,
        scalars,
        out: Lines { indent: 1, ..Lines::default() },
        made: BTreeSet::new(),
        calls: 0,
    };
    let steps = &checked.mapping().steps;
    let mut freed_after = vec![Vec::new(); steps.len() + 1];
    last_uses(checked).into_iter().for_each(|(number, step)| freed_after[step].push(number));
    for (index, freed) in freed_after.into_iter().enumerate() {
        body.out.text.push('\n');
        match steps.get(index) {
            Some(Step::Call(call)) => body.call(index, call),
            Some(&Step::Host(vertex)) => body.host(vertex),
            None => body.finish(),
        }
        freed.into_iter().for_each(|number| body.out.line(format!("spoc_destroy(spoc_image{number});")));
    }
    (body.scalars.prologue(), body.out.text)
}

/// The last step that touches each image other than an input. The outputs are read after them all.
fn last_uses(checked: &Checked<'_>) -> BTreeMap<usize, usize> {
    let dag = checked.dag();
    let touched = checked.mapping().steps.iter().map(|step| match *step {
        Step::Call(ref call) => call.load.into_iter().chain(call.store).flatten().collect(),
        Step::Host(vertex) => {
            dag.vertices()[vertex].inputs.iter().copied().chain(dag.vertices()[vertex].output).collect()
        }
    });
    let touched = touched.chain([dag.outputs().to_vec()]).enumerate();
    let uses =
        touched.flat_map(|(step, images)| images.into_iter().map(move |image| (checked.number(image), step)));
    uses.filter(|&(number, _)| number >= dag.program().inputs.len()).collect()
}

struct Body<'a> {
    checked: &'a Checked<'a>,
    scalars: Scalars<'a>,
    out: Lines,
    /// The numbers of the images and of the host's sums that have been declared.
    made: BTreeSet<usize>,
    calls: usize,
}

impl Body<'_> {
    fn is_input(&self, image: Image) -> bool {
        self.checked.number(image) < self.checked.dag().program().inputs.len()
    }

    fn name(&self, image: Image) -> String {
        let number = self.checked.number(image);
        if self.is_input(image) { input(self.checked.dag(), number) } else { format!("spoc_image{number}") }
    }

    /// Declares an image, unless it is already in memory.
    fn create(&mut self, image: Image) -> Option<String> {
        let name = (!self.is_input(image) && self.made.insert(self.checked.number(image)))
            .then(|| self.name(image))?;
        self.out.line(format!("spoc_image *{name} = spoc_create();"));
        Some(name)
    }

    fn host(&mut self, index: usize) {
        let dag = self.checked.dag();
        let (vertex, number) = (&dag.vertices()[index], self.checked.number(Image::Vertex(index)));
        if self.made.contains(&number) {
            return;
        }
        let mut arguments: Vec<String> =
            vertex.output.and_then(|image| self.create(image)).into_iter().collect();
        arguments.extend(vertex.inputs.iter().map(|&image| self.name(image)));
        arguments.extend(self.scalars.prepare(index, &mut self.out));
        let result = if self.made.insert(number) {
            format!("const int32_t spoc_sum{number} = ")
        } else {
            String::new()
        };
        let call = format!("spoc_host_{}({})", vertex.operation, arguments.join(", "));
        self.out.line(format!("{result}{call}; {}", describe(dag, index)));
    }

    fn call(&mut self, step: usize, call: &Call) {
        self.calls += 1;
        self.out.line(format!("/* Call {} */", self.calls));
        let loads = call.load.map(|image| image.map(|image| self.name(image)));
        let stores = call.store.map(|image| self.create(image?));
        self.out.line("{");
        self.out.indent += 1;
        self.out.line(format!("spoc_stage spoc_stages[{}] = {{0}};", call.stages.len().max(1)));
        call.stages.iter().enumerate().for_each(|(index, stage)| self.stage(index, stage));
        let readings = self.checked.readings();
        let first = readings.partition_point(|reading| reading.step < step);
        for (place, reading) in
            (first..).zip(&readings[first..]).take_while(|(_, reading)| reading.step == step)
        {
            self.out.line(format!(
                "spoc_stages[{}].measure[{}] = &spoc_measured[{place}];",
                reading.stage, reading.side
            ));
        }
        let images: Vec<&str> =
            loads.iter().chain(&stores).map(|name| name.as_deref().unwrap_or("NULL")).collect();
        self.out.line(format!("spoc_call(spoc_stages, {}, {});", call.stages.len(), images.join(", ")));
        self.out.indent -= 1;
        self.out.line("}");
    }

    fn stage(&mut self, index: usize, stage: &Stage) {
        for (side, vertex) in busy_sides(stage.poc) {
            self.configure(&format!("[{index}].poc[{side}] = (spoc_poc)"), vertex, |params| {
                params[0].clone()
            });
        }
        if let Some(alu) = &stage.alu {
            let [first, second] = [0, 1].map(|operand| alu.sides.get(operand).copied().unwrap_or(0));
            self.configure(&format!("[{index}].alu = (spoc_alu)"), alu.vertex, |params| {
                format!("{{{first}, {second}}}, {}", params.first().map_or("0", String::as_str))
            });
        }
        for side in (0..2).filter(|&side| stage.select[side] != Tap::STRAIGHT[side]) {
            let tap = stage.select[side].map_or("NOTHING", |tap| ["P0", "P1", "ALU"][tap as usize]);
            self.out.line(format!("spoc_stages[{index}].select[{side}] = SPOC_{tap};"));
        }
        for (side, vertex) in busy_sides(stage.threshold) {
            self.configure(&format!("[{index}].threshold[{side}] = (spoc_threshold)"), vertex, |params| {
                params.join(", ")
            });
        }
    }

    fn configure(&mut self, unit: &str, vertex: usize, settings: impl Fn(&[String]) -> String) {
        let dag = self.checked.dag();
        let settings = settings(&self.scalars.prepare(vertex, &mut self.out));
        let operation = dag.vertices()[vertex].operation.name().to_ascii_uppercase();
        self.out
            .line(format!("spoc_stages{unit}{{SPOC_{operation}, {settings}}}; {}", describe(dag, vertex)));
    }

    /// An output may be the same buffer as an input, so inputs that are outputs are put aside first.
    fn finish(&mut self) {
        self.scalars.finish(&mut self.out);
        let dag = self.checked.dag();
        let outputs = || dag.outputs().iter().copied().enumerate();
        for (index, image) in outputs() {
            if self.is_input(image) {
                self.out.line(format!("spoc_image *spoc_aside{index} = spoc_create();"));
                self.out.line(format!("spoc_copy(spoc_aside{index}, {});", self.name(image)));
            }
        }
        for (index, image) in outputs() {
            let from = if self.is_input(image) { format!("spoc_aside{index}") } else { self.name(image) };
            self.out.line(format!("spoc_copy({}, {from});", output(dag, index)));
            if self.is_input(image) {
                self.out.line(format!("spoc_destroy({from});"));
            }
        }
    }
}

fn busy_sides(vertices: [Option<usize>; 2]) -> impl Iterator<Item = (usize, usize)> {
    (0..2).filter_map(move |side| Some((side, vertices[side]?)))
}
