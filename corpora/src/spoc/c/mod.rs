//! Regenerates a mapped program as one C function: the host statements, and one configured
//! accelerator call for each call.

mod body;
mod scalars;
mod text;
mod variables;

use std::collections::BTreeSet;

use highwater_spoc::{Checked, Dag, Stage, Step};
use text::{comment, identifier};
use variables::Variables;

use crate::InputError;

/// The file name under which regenerated code includes [`HEADER`].
pub const HEADER_NAME: &str = "highwater_spoc.h";

/// The header that regenerated code compiles against.
pub const HEADER: &str = include_str!("highwater_spoc.h");

/// A C99 file with one function, named after the program.
///
/// Its parameters are the input images, the output images, and then the other names that the
/// program uses, in alphabetical order. It fails if a parameter of the program is more than an
/// expression, or uses a name in a way that cannot be declared.
pub fn regenerate_c(name: &str, checked: &Checked<'_>) -> Result<String, InputError> {
    let (dag, mapping) = (checked.dag(), checked.mapping());
    let mut vertices: BTreeSet<usize> = dag.writes().iter().map(|write| write.vertex).collect();
    for step in &mapping.steps {
        match step {
            Step::Call(call) => vertices.extend(call.stages.iter().flat_map(Stage::vertices)),
            Step::Host(vertex) => vertices.extend([vertex]),
        }
    }
    let variables = Variables::new(dag, vertices)?;
    let function = format!("spoc_run_{}", name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"));
    let declarations = variables.declare(dag, &function);
    let (prologue, body) = body::write(checked, &variables);

    let inputs =
        (0..dag.program().inputs.len()).map(|index| format!("const spoc_image *{}", input(dag, index)));
    let outputs = (0..dag.outputs().len()).map(|index| format!("spoc_image *{}", output(dag, index)));
    let parameters: Vec<String> = inputs.chain(outputs).chain(declarations.parameters).collect();
    let parameters = if parameters.is_empty() {
        "void".to_owned()
    } else {
        format!("\n    {}", parameters.join(",\n    "))
    };

    let mut out = Lines::default();
    out.line(comment(&format!(
        "{name}, mapped by highwater. Depth: {}. Calls: {}.",
        mapping.depth.get(),
        mapping.call_count()
    )));
    out.line(format!("#include \"{HEADER_NAME}\"\n"));
    declarations.types.into_iter().for_each(|line| out.line(line + "\n"));
    out.line(format!("void {function}({parameters})\n{{"));
    out.indent = 1;
    declarations.prologue.into_iter().chain(prologue).for_each(|line| out.line(line));
    out.text += &body;
    declarations.epilogue.into_iter().for_each(|line| out.line(line));
    Ok(out.text + "}\n")
}

#[derive(Default)]
struct Lines {
    text: String,
    indent: usize,
}

impl Lines {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([&"    ".repeat(self.indent), line.as_ref(), "\n"]);
    }
}

fn input(dag: &Dag, index: usize) -> String {
    identifier("spoc_in", index, &dag.program().inputs[index])
}

fn output(dag: &Dag, index: usize) -> String {
    identifier("spoc_out", index, &dag.program().outputs[index])
}

/// A comment with a vertex's source.
fn describe(dag: &Dag, vertex: usize) -> String {
    let statement = dag.statement(vertex);
    let line = statement.line.map_or(String::new(), |line| format!(", line {line}"));
    comment(&format!("op {vertex}{line}: {statement}"))
}
