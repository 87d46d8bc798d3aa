//! Checks a program and resolves its variables.

use foldhash::{HashMap, HashSet};

use super::{
    Dag, Image, MAX_EXPRESSION_BYTES, MAX_STATEMENTS, ProgramError, ProgramFault, ScalarWrite, Vertex,
};
use crate::expression::{Target, names};
use crate::{Operation, Program, Statement, Unit};

impl Dag {
    /// Checks `program`. An operand is the latest write of its name, and an output is the last.
    pub fn new(program: Program) -> Result<Self, ProgramError> {
        let whole = |fault| ProgramError { statement: None, line: None, fault };
        let at = |index: usize, fault| ProgramError {
            statement: Some(index),
            line: program.statements[index].line,
            fault,
        };
        if program.statements.len() > MAX_STATEMENTS {
            return Err(whole(ProgramFault::TooLarge(program.statements.len())));
        }
        check_list("input", &program.inputs).and(check_list("output", &program.outputs)).map_err(whole)?;

        let inputs = program.inputs.iter().enumerate();
        let mut scope = Scope {
            images: inputs.map(|(index, name)| (name.as_str(), Image::Input(index))).collect(),
            ..Scope::default()
        };
        for (index, statement) in program.statements.iter().enumerate() {
            check_form(statement, &program)
                .and_then(|()| scope.add(statement))
                .map_err(|fault| at(index, fault))?;
        }
        for write in &scope.writes {
            let result = &program.statements[write.vertex].results[write.position];
            if program.kernels.contains_key(&write.name) {
                return Err(at(write.vertex, ProgramFault::KernelWritten(result.clone())));
            }
            if let Some(index) =
                names(result).skip(1).find(|name| is_index(result, name) && scope.scalars.contains_key(name))
            {
                let fault = ProgramFault::MovingResult { result: result.clone(), index: index.to_owned() };
                return Err(at(write.vertex, fault));
            }
        }
        let outputs = program.outputs.iter().map(|name| {
            scope
                .images
                .get(name.as_str())
                .copied()
                .ok_or_else(|| ProgramFault::UndefinedOutput(name.clone()))
        });
        let outputs = outputs.collect::<Result<_, _>>().map_err(whole)?;
        let Scope { vertices, writes, .. } = scope;
        Ok(Self { program, vertices, outputs, writes })
    }
}

#[derive(Default)]
struct Scope<'a> {
    images: HashMap<&'a str, Image>,
    /// The latest write of each scalar.
    scalars: HashMap<&'a str, usize>,
    vertices: Vec<Vertex>,
    writes: Vec<ScalarWrite>,
}

impl<'a> Scope<'a> {
    fn add(&mut self, statement: &'a Statement) -> Result<(), ProgramFault> {
        let vertex = self.vertices.len();
        let inputs = statement.inputs.iter().map(|name| {
            self.images.get(name.as_str()).copied().ok_or_else(|| ProgramFault::Undefined(name.clone()))
        });
        let inputs: Vec<Image> = inputs.collect::<Result<_, _>>()?;
        for input in &inputs {
            if let &Image::Vertex(producer) = input
                && self.vertices[producer].successors.last() != Some(&vertex)
            {
                self.vertices[producer].successors.push(vertex);
            }
        }
        let named = statement.params.iter().flat_map(|param| names(param));
        let mut reads: Vec<usize> = named.filter_map(|name| self.scalars.get(name).copied()).collect();
        reads.sort_unstable();
        reads.dedup();

        let first_write = self.writes.len();
        for (position, result) in statement.results.iter().enumerate() {
            let target = Target::of(result).ok_or_else(|| ProgramFault::NotAScalar(result.clone()))?;
            let previous = self.scalars.insert(target.name, self.writes.len());
            let is_part = target.is_part || previous.is_some_and(|write| self.writes[write].is_part);
            let (name, earlier) = (target.name.to_owned(), previous.filter(|_| is_part));
            self.writes.push(ScalarWrite { name, vertex, position, is_part, earlier });
        }
        if let Some(name) = &statement.output {
            self.images.insert(name, Image::Vertex(vertex));
        }
        self.vertices.push(Vertex {
            unit: statement.unit(),
            operation: statement.operation,
            inputs,
            output: statement.output.as_ref().map(|_| Image::Vertex(vertex)),
            successors: Vec::new(),
            reads,
            writes: first_write..self.writes.len(),
        });
        Ok(())
    }
}

/// Whether `name` stands between the brackets of `result`, and so is no member.
fn is_index(result: &str, name: &str) -> bool {
    let inside = result.find('[').zip(result.rfind(']')).and_then(|(open, close)| result.get(open..close));
    inside.is_some_and(|inside| names(inside).any(|other| other == name))
}

fn check_list(list: &'static str, names: &[String]) -> Result<(), ProgramFault> {
    let mut seen = HashSet::default();
    names.iter().try_for_each(|name| match name.as_str() {
        "" => Err(ProgramFault::Empty),
        _ if !seen.insert(name) => Err(ProgramFault::Repeated { list, name: name.clone() }),
        _ => Ok(()),
    })
}

fn check_form(statement: &Statement, program: &Program) -> Result<(), ProgramFault> {
    let Statement { operation, output, inputs, params, results, .. } = statement;
    let (operation, signature) = (*operation, operation.signature());
    for (what, expected, found) in [
        ("input image", signature.inputs, inputs.len()),
        ("output image", signature.outputs, output.iter().len()),
        ("parameter", signature.params, params.len()),
        ("result", signature.results, results.len()),
    ] {
        if expected != found {
            return Err(ProgramFault::Count { operation, what, expected, found });
        }
    }
    if output.iter().chain(params).any(|text| text.trim().is_empty()) {
        return Err(ProgramFault::Empty);
    }
    if params.iter().chain(results).any(|text| text.len() > MAX_EXPRESSION_BYTES) {
        return Err(ProgramFault::LongExpression);
    }
    if (statement.unit() == Unit::Poc || operation == Operation::Median8c)
        && let Some(kernel) = program.kernels.get(params[0].trim())
        && kernel.len() != 9
    {
        return Err(ProgramFault::KernelSize { name: params[0].clone(), operation, found: kernel.len() });
    }
    Ok(())
}
