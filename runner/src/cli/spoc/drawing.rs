//! Mappings as a Graphviz drawing: the operations that run, in a box for each call.
//!
//! An operation that is computed twice is drawn twice. A dashed edge leads from a measure to an
//! operation whose parameter waits for it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use highwater_spoc::{Call, Checked, Image, Step, Tap, Unit};

use super::Explanation;
use super::listing::measures;
use crate::text::quoted;

type Node = usize;

pub fn write(out: &mut dyn Write, explanations: &[Explanation<'_>]) -> io::Result<()> {
    writeln!(out, "digraph spoc {{\n  node [shape=box, style=filled, fillcolor=white];")?;
    for (program, explanation) in explanations.iter().enumerate() {
        writeln!(out, "  subgraph cluster_{program} {{\n  label={};", quoted(&[explanation.headline()]))?;
        if let Some(checked) = &explanation.judged.checked {
            let (stored, drawn, edges) = Default::default();
            Drawing { out, program, checked, nodes: 0, stored, drawn, edges }.write()?;
        }
        writeln!(out, "  }}")?;
    }
    writeln!(out, "}}")
}

struct Drawing<'a> {
    out: &'a mut dyn Write,
    program: usize,
    checked: &'a Checked<'a>,
    nodes: usize,
    /// By the number of an image, the node that last stored it.
    stored: BTreeMap<usize, Node>,
    /// By vertex.
    drawn: BTreeMap<usize, Vec<Node>>,
    /// They come last, since Graphviz puts a node in any box in which an edge names it.
    edges: Vec<(Node, Node, &'static str)>,
}

impl Drawing<'_> {
    fn write(mut self) -> io::Result<()> {
        let (checked, dag) = (self.checked, self.checked.dag());
        for (image, name) in dag.inputs().zip(&dag.program().inputs) {
            let node = self.node(std::slice::from_ref(name), "shape=ellipse")?;
            self.stored.insert(checked.number(image), node);
        }
        let (measures, mut calls) = (measures(checked), 0);
        for (step, content) in checked.mapping().steps.iter().enumerate() {
            match content {
                Step::Host(vertex) => {
                    let inputs: Vec<_> =
                        dag.vertices()[*vertex].inputs.iter().map(|&it| self.holder(it)).collect();
                    let node = self.operation(*vertex, "host", &inputs)?;
                    self.stored
                        .extend(dag.vertices()[*vertex].output.map(|image| (checked.number(image), node)));
                }
                Step::Call(call) => {
                    calls += 1;
                    writeln!(self.out, "  subgraph cluster_{}_{calls} {{", self.program)?;
                    writeln!(
                        self.out,
                        "    label=\"call {calls}\"; labeljust=l; style=rounded; bgcolor=\"#f2f2f2\";"
                    )?;
                    self.call(call, |stage, side| measures.get(&[step, stage, side]))?;
                    writeln!(self.out, "  }}")?;
                }
            }
        }
        for (&image, name) in dag.outputs().iter().zip(&dag.program().outputs) {
            let node = self.node(std::slice::from_ref(name), "shape=ellipse, peripheries=2")?;
            self.edges.extend(self.holder(image).map(|holder| (holder, node, "")));
        }
        self.add_waits();
        let program = self.program;
        self.edges.iter().try_for_each(|(from, to, style)| {
            writeln!(self.out, "  n{program}_{from} -> n{program}_{to}{style};")
        })
    }

    fn holder(&self, image: Image) -> Option<Node> {
        self.stored.get(&self.checked.number(image)).copied()
    }

    /// Follows the two sides through the stages, so that each edge comes from the node that really feeds it.
    fn call<'m>(
        &mut self,
        call: &Call,
        measures: impl Fn(usize, usize) -> Option<&'m Vec<usize>>,
    ) -> io::Result<()> {
        let mut sides = call.load.map(|image| self.holder(image?));
        for (number, stage) in call.stages.iter().enumerate() {
            let place = format!("stage {}", number + 1);
            self.in_place(stage.poc, &place, &mut sides)?;
            let alu = stage.alu.as_ref().map(|alu| {
                self.operation(
                    alu.vertex,
                    &place,
                    &alu.sides.iter().map(|&side| sides[side]).collect::<Vec<_>>(),
                )
            });
            let alu = alu.transpose()?;
            sides = stage.select.map(|tap| match tap? {
                Tap::P0 => sides[0],
                Tap::P1 => sides[1],
                Tap::Alu => alu,
            });
            self.in_place(stage.threshold, &place, &mut sides)?;
            for (side, image) in sides.into_iter().enumerate() {
                for &vertex in measures(number, side).into_iter().flatten() {
                    self.operation(vertex, &place, &[image])?;
                }
            }
        }
        let stored = call.store.into_iter().zip(sides).filter_map(|(image, node)| image.zip(node));
        self.stored.extend(stored.map(|(image, node)| (self.checked.number(image), node)));
        Ok(())
    }

    fn in_place(
        &mut self,
        vertices: [Option<usize>; 2],
        place: &str,
        sides: &mut [Option<Node>; 2],
    ) -> io::Result<()> {
        for (vertex, side) in vertices.into_iter().zip(sides) {
            if let Some(vertex) = vertex {
                *side = Some(self.operation(vertex, place, &[*side])?);
            }
        }
        Ok(())
    }

    fn operation(&mut self, vertex: usize, place: &str, inputs: &[Option<Node>]) -> io::Result<Node> {
        let statement = self.checked.dag().statement(vertex);
        // Light tints of the palette of Okabe and Ito.
        let fill = match statement.unit() {
            Unit::Poc => "#bbe1f6",
            Unit::Alu => "#f5d999",
            Unit::Threshold => "#99d8c7",
            Unit::Measure => "#ebc9dc",
            Unit::Host | Unit::Free => "white",
        };
        let line = statement.line.map_or(String::new(), |line| format!(", line {line}"));
        let node =
            self.node(&[statement.to_string(), format!("{place}{line}")], &format!("fillcolor=\"{fill}\""))?;
        self.edges.extend(inputs.iter().flatten().map(|&input| (input, node, "")));
        self.drawn.entry(vertex).or_default().push(node);
        Ok(node)
    }

    fn node(&mut self, label: &[String], attributes: &str) -> io::Result<Node> {
        self.nodes += 1;
        writeln!(self.out, "    n{}_{} [label={}, {attributes}];", self.program, self.nodes, quoted(label))?;
        Ok(self.nodes)
    }

    fn add_waits(&mut self) {
        let dag = self.checked.dag();
        let mut settled = vec![false; dag.writes().len()];
        for (&vertex, nodes) in &self.drawn {
            let writes = dag.settle(dag.vertices()[vertex].reads.iter().copied(), &mut settled);
            let mut writers: Vec<_> = writes.iter().map(|&write| dag.writes()[write].vertex).collect();
            writers.dedup();
            for &measure in writers.iter().filter_map(|writer| self.drawn.get(writer)?.first()) {
                self.edges.extend(nodes.iter().map(|&node| (measure, node, " [style=dashed]")));
            }
            writes.into_iter().for_each(|write| settled[write] = false);
        }
    }
}
