//! How busy a mapping keeps the hardware.

use std::collections::BTreeSet;

use crate::{Checked, Image, Stage};

/// For each class of unit, the fraction that is busy over all calls. An operation counts once,
/// however often it is computed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Utilization {
    /// Of two POCs a stage.
    pub poc: f64,
    /// Of one ALU a stage.
    pub alu: f64,
    /// Of two thresholders a stage.
    pub threshold: f64,
    /// Of two measure units a stage.
    pub measure: f64,
    /// Of the stages, those in which any of these units works.
    pub stage: f64,
}

impl Checked<'_> {
    /// The mapping's utilization, unless it makes no call.
    pub fn utilization(&self) -> Option<Utilization> {
        let mapping = self.mapping();
        let stage_count = mapping.call_count() * mapping.depth.get();
        let fraction = |busy: usize, units: usize| busy as f64 / (units * stage_count) as f64;
        let stages = || mapping.calls().flat_map(|call| &call.stages);
        let distinct = |vertices: fn(&Stage) -> [Option<usize>; 2]| {
            let numbers =
                stages().flat_map(vertices).flatten().map(|vertex| self.number(Image::Vertex(vertex)));
            numbers.collect::<BTreeSet<_>>().len()
        };
        (stage_count > 0).then(|| Utilization {
            poc: fraction(distinct(|stage| stage.poc), 2),
            alu: fraction(distinct(|stage| [stage.alu.as_ref().map(|alu| alu.vertex), None]), 1),
            threshold: fraction(distinct(|stage| stage.threshold), 2),
            measure: fraction(self.readings().len(), 2),
            stage: fraction(stages().filter(|stage| stage.is_busy()).count(), 1),
        })
    }
}
