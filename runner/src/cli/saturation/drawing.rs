//! One graph's results, as a Graphviz drawing.
//!
//! The writer of a saturating value is filled in its register type's colour, and a bold edge of that
//! colour leads to the value's killer.

use std::collections::HashMap;
use std::io::{self, Write};

use highwater_saturation::Node;

use super::explanation::Explanation;
use crate::text::quoted;

/// From the palette of Okabe and Ito, which colour-blind readers can tell apart.
const COLOURS: [&str; 5] = ["#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#d55e00"];

pub fn write(out: &mut dyn Write, explanation: &Explanation<'_>) -> io::Result<()> {
    let dag = explanation.dag;
    let mut marks: Vec<Vec<(&str, &str)>> = vec![Vec::new(); dag.node_count()];
    let mut kills = HashMap::new();
    for (result, colour) in explanation.results.iter().zip(COLOURS.into_iter().cycle()) {
        for value in &result.saturating_values {
            let writer = explanation.nodes_by_id[&value.node];
            marks[writer as usize].push((&result.register_type, colour));
            kills.extend(
                value.killer.as_ref().map(|killer| ((writer, explanation.nodes_by_id[killer]), colour)),
            );
        }
    }

    let headlines = explanation.results.iter().map(|result| result.headline());
    let legend = "filled: writes a saturating value; bold: leads to its killer".to_owned();
    let title: Vec<_> =
        [explanation.instance.to_owned()].into_iter().chain(headlines).chain([legend]).collect();
    writeln!(out, "digraph saturation {{\n  label={};\n  labelloc=t;\n  node [shape=box];", quoted(&title))?;
    for (node, marks) in (0 as Node..).zip(&marks) {
        let types: Vec<_> = marks.iter().map(|mark| mark.0).collect();
        let label = [dag.id(node).to_string(), dag.op(node).to_owned(), types.join(" ")];
        let fill = marks
            .first()
            .map_or(String::new(), |(_, colour)| format!(", style=filled, fillcolor=\"{colour}\""));
        writeln!(out, "  {node} [label={}{fill}];", quoted(&label))?;
    }
    for (from, to, latency) in dag.edges() {
        let bold = kills
            .remove(&(from, to))
            .map_or(String::new(), |colour| format!(", penwidth=3, color=\"{colour}\""));
        writeln!(out, "  {from} -> {to} [label=\" {latency}\"{bold}];")?;
    }
    writeln!(out, "}}")
}
