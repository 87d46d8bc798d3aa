//! Mappings as text, stage by stage, and as JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};

use highwater_corpora::spoc::MappingRecord;
use highwater_reports::Status;
use highwater_reports::spoc::{Findings, Subject};
use highwater_spoc::{Call, Checked, Dag, Image, Stage, Step, Tap, Unit};
use serde_json::json;

use super::Explanation;
use crate::cli::counted;
use crate::engine::Fault;
use crate::text::printable;

impl Explanation<'_> {
    pub fn headline(&self) -> String {
        let (subject, findings) = (&self.mapped.task.subject, &self.judged.findings);
        let calls = counted(findings.calls.unwrap_or_default(), "call");
        let trip = if subject.in_loop == Some(true) { " a trip" } else { "" };
        let open = findings.lower_bound.filter(|&bound| Some(bound) != findings.calls);
        let bound = open.map_or(String::new(), |bound| format!(", at least {bound}"));
        let (name, depth, solver, status) =
            (self.name, subject.depth, self.mapped.solver, self.judged.status);
        format!("{name}: {calls}{trip} at depth {depth} ({solver}: {status}{bound})")
    }
}

/// The measures of each image that a mapping reads, by step, stage and side.
pub fn measures(checked: &Checked<'_>) -> BTreeMap<[usize; 3], Vec<usize>> {
    let mut by_image = BTreeMap::<usize, Vec<usize>>::new();
    for (index, vertex) in
        checked.dag().vertices().iter().enumerate().filter(|(_, it)| it.unit == Unit::Measure)
    {
        by_image.entry(checked.number(vertex.inputs[0])).or_default().push(index);
    }
    let readings = checked.readings().iter();
    readings
        .map(|it| ([it.step, it.stage, it.side], by_image.remove(&it.image).unwrap_or_default()))
        .collect()
}

pub fn write_text(out: &mut dyn Write, explanations: &[Explanation<'_>]) -> io::Result<()> {
    for (index, explanation) in explanations.iter().enumerate() {
        let (subject, findings) = (&explanation.mapped.task.subject, &explanation.judged.findings);
        writeln!(out, "{}{}", if index > 0 { "\n" } else { "" }, printable(&explanation.headline()))?;
        if subject.unroll > 1 {
            writeln!(out, "  A convergence loop: each trip takes {} steps.", subject.unroll)?;
        }
        let [left, moved] = [findings.ops_optimised, findings.images_moved].map(Option::unwrap_or_default);
        let (operations, moved) = (counted(subject.ops, "operation"), counted(moved, "image"));
        writeln!(out, "  {operations}, {left} once optimised; {moved} moved.")?;
        if let Some(busy) = findings.utilization {
            let [poc, alu, threshold, measure, stage] =
                [busy.poc, busy.alu, busy.threshold, busy.measure, busy.stage]
                    .map(|it| format!("{:.1}%", 100.0 * it));
            writeln!(
                out,
                "  Busy: POCs {poc}, ALUs {alu}, thresholders {threshold}, measure units {measure}, stages {stage}."
            )?;
        }
        explanation.judged.checked.iter().try_for_each(|checked| write_steps(out, checked))?;
    }
    Ok(())
}

fn write_steps(out: &mut dyn Write, checked: &Checked<'_>) -> io::Result<()> {
    let (dag, measures, mut calls) = (checked.dag(), measures(checked), 0);
    for (step, content) in checked.mapping().steps.iter().enumerate() {
        let Call { load, stages, store } = match content {
            Step::Call(call) => call,
            Step::Host(vertex) => {
                writeln!(out, "\n  host{:17}{}", "", source(dag, *vertex))?;
                continue;
            }
        };
        calls += 1;
        writeln!(out, "\n  call {calls}: load {}", images(dag, load))?;
        for (number, stage) in stages.iter().enumerate() {
            let mut units = units(dag, stage);
            for side in 0..2 {
                let taken = measures.get(&[step, number, side]).into_iter().flatten();
                units.extend(taken.map(|&vertex| (format!("measure {side}"), source(dag, vertex))));
            }
            for (position, (unit, work)) in units.iter().enumerate() {
                let stage = if position == 0 { format!("stage {}", number + 1) } else { String::new() };
                writeln!(out, "    {stage:9} {unit:12} {work}")?;
            }
        }
        writeln!(out, "    store {}", images(dag, store))?;
    }
    Ok(())
}

/// Each unit that works, in order, with its work. Measures are left to the caller.
fn units(dag: &Dag, stage: &Stage) -> Vec<(String, String)> {
    let sided = |unit: &str, vertices: [Option<usize>; 2]| {
        let busy = (0..2).filter_map(|side| Some((format!("{unit} {side}"), source(dag, vertices[side]?))));
        busy.collect::<Vec<_>>()
    };
    let mut units = sided("POC", stage.poc);
    units.extend(stage.alu.as_ref().map(|alu| {
        let sides: Vec<_> = alu.sides.iter().map(usize::to_string).collect();
        (format!("ALU {}", sides.join(",")), source(dag, alu.vertex))
    }));
    if stage.select != Tap::STRAIGHT {
        let [first, second] = stage.select.map(|tap| match tap {
            Some(Tap::P0) => "side 0",
            Some(Tap::P1) => "side 1",
            Some(Tap::Alu) => "the ALU",
            None => "nothing",
        });
        units.push(("select".into(), format!("0 takes {first}, 1 takes {second}")));
    }
    units.extend(sided("threshold", stage.threshold));
    units
}

fn source(dag: &Dag, vertex: usize) -> String {
    let statement = dag.statement(vertex);
    let line = statement.line.map_or(String::new(), |line| format!(", line {line}"));
    printable(&format!("op {vertex}{line}: {statement}"))
}

fn images(dag: &Dag, sides: &[Option<Image>; 2]) -> String {
    let name = |image| match image {
        Image::Input(index) => dag.program().inputs[index].clone(),
        Image::Vertex(index) => {
            format!("{} (op {index})", dag.statement(index).output.as_deref().unwrap_or_default())
        }
    };
    let named: Vec<_> =
        (0..2).filter_map(|side| Some(format!("{} on side {side}", name(sides[side]?)))).collect();
    if named.is_empty() { "nothing".into() } else { printable(&named.join(", ")) }
}

pub fn write_json(
    out: &mut dyn Write,
    source: &str,
    explanations: &[Explanation<'_>],
    faults: &[Fault],
) -> io::Result<()> {
    #[derive(serde::Serialize)]
    struct Entry<'a> {
        instance: &'a str,
        record: u64,
        #[serde(flatten)]
        subject: &'a Subject,
        status: Status,
        #[serde(flatten)]
        findings: &'a Findings,
        /// By operation of the mapping's program.
        lines: Vec<Option<u64>>,
        mapping: MappingRecord<'a>,
    }
    let entries = explanations.iter().map(|Explanation { name, record, mapped, judged }| {
        let mut mapping = mapped.witness().mapping.with_program(&mapped.program);
        mapping.instance = (*name).into();
        Entry {
            instance: name,
            record: *record,
            subject: &mapped.task.subject,
            status: judged.status,
            findings: &judged.findings,
            lines: mapped.program.dag().program().statements.iter().map(|statement| statement.line).collect(),
            mapping,
        }
    });
    let whole = json!({"source": source, "programs": entries.collect::<Vec<_>>(), "errors": faults});
    serde_json::to_writer_pretty(&mut *out, &whole)?;
    writeln!(out)
}
