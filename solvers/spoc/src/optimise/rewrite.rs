//! One round of algebra over a program.
//!
//! The new program has the live statements in their old order, each writing a variable of its own,
//! and then a copy to each output. Scalars keep their names, so a parameter means what it did.

use foldhash::{HashMap, HashSet};

use super::Flow;
use super::rules::{self, Context, Simpler, Term};
use crate::expression::names;
use crate::{Dag, Image, Operation, Program, Statement};

/// The new program, and whether any rule applied.
pub(super) fn rewrite(dag: &Dag, flow: &Flow) -> (Program, bool) {
    let old = dag.program();
    let mut round = Round {
        dag,
        flow,
        same_as: (0..flow.nodes.len()).collect(),
        uses: flow.nodes.iter().map(|node| node.consumers.len() + usize::from(node.is_goal)).collect(),
        terms: vec![None; flow.nodes.len()],
        variables: vec![String::new(); flow.nodes.len()],
        taken: old.inputs.iter().chain(&old.outputs).cloned().collect(),
        last_write: HashMap::default(),
        statements: Vec::new(),
        has_changed: false,
    };
    for (input, name) in dag.inputs().zip(&old.inputs) {
        flow.node_of(input).into_iter().for_each(|node| round.variables[node].clone_from(name));
    }
    (0..dag.vertices().len()).for_each(|vertex| round.visit(vertex));
    round.copy_to_outputs();
    let program = Program {
        inputs: old.inputs.clone(),
        outputs: old.outputs.clone(),
        kernels: old.kernels.clone(),
        statements: round.statements,
    };
    (program, round.has_changed)
}

/// The vectors are indexed by the flow's nodes.
struct Round<'a> {
    dag: &'a Dag,
    flow: &'a Flow,
    same_as: Vec<usize>,
    uses: Vec<usize>,
    terms: Vec<Option<Term>>,
    variables: Vec<String>,
    taken: HashSet<String>,
    /// The last vertex so far that wrote each scalar.
    last_write: HashMap<&'a str, usize>,
    statements: Vec<Statement>,
    has_changed: bool,
}

impl Round<'_> {
    fn resolve(&self, image: Image) -> Option<usize> {
        self.flow.node_of(image).map(|node| self.same_as[node])
    }

    fn visit(&mut self, index: usize) {
        let dag = self.dag;
        let (vertex, source) = (&dag.vertices()[index], dag.statement(index));
        let images = vertex.inputs.iter().filter_map(|&image| self.resolve(image)).collect();
        let mut term = Term { operation: vertex.operation, images, params: source.params.clone() };
        let (Some(output), Some(variable)) = (vertex.output, &source.output) else {
            self.last_write.extend(vertex.writes.clone().map(|write| (&*dag.writes()[write].name, index)));
            return self.emit(&term, None, source);
        };
        let Some(node) = self.flow.node_of(output).filter(|&node| self.flow.nodes[node].origin == output)
        else {
            return;
        };
        while let Some(simpler) = rules::simplify(&term, self) {
            self.has_changed = true;
            match simpler {
                Simpler::Term(next) => term = next,
                Simpler::Image(image) => {
                    self.uses[image] += self.uses[node] - 1;
                    return self.same_as[node] = image;
                }
            }
        }
        self.variables[node] = self.fresh(variable);
        self.emit(&term, Some(self.variables[node].clone()), source);
        self.terms[node] = Some(term);
    }

    fn emit(&mut self, term: &Term, output: Option<String>, source: &Statement) {
        self.statements.push(Statement {
            operation: term.operation,
            output,
            inputs: term.images.iter().map(|&image| self.variables[image].clone()).collect(),
            params: term.params.clone(),
            results: source.results.clone(),
            line: source.line,
        });
    }

    fn fresh(&mut self, variable: &str) -> String {
        let mut name = variable.to_owned();
        while !self.taken.insert(name.clone()) {
            name += &format!("_{}", self.statements.len());
        }
        name
    }

    fn copy_to_outputs(&mut self) {
        let outputs = &self.dag.program().outputs;
        let overwritten: HashSet<&String> = outputs.iter().collect();
        let mut copies = Vec::new();
        for (name, &image) in outputs.iter().zip(self.dag.outputs()) {
            let Some(node) = self.resolve(image) else { continue };
            let mut from = self.variables[node].clone();
            if from == *name {
                continue;
            }
            if overwritten.contains(&from) {
                let aside = self.fresh(&from);
                self.statements.push(Statement::new(Operation::Copy, [&aside, &from]));
                from = aside;
            }
            let line = if let Image::Vertex(vertex) = image { self.dag.statement(vertex).line } else { None };
            copies.push(Statement { line, ..Statement::new(Operation::Copy, [name, &from]) });
        }
        self.statements.extend(copies);
    }
}

impl Context for Round<'_> {
    fn definition(&self, image: usize) -> Option<&Term> {
        let written_at = self.flow.nodes[image].vertex();
        let is_stale = |name| self.last_write.get(name).is_some_and(|&vertex| vertex > written_at);
        self.terms[image]
            .as_ref()
            .filter(|term| !term.params.iter().flat_map(|text| names(text)).any(is_stale))
    }

    fn has_one_use(&self, image: usize) -> bool {
        self.uses[image] == 1
    }

    fn kernel(&self, param: &str) -> Option<&[i32]> {
        self.dag.program().kernels.get(param.trim()).map(Vec::as_slice)
    }
}
