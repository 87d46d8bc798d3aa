//! States saturation as a [`Problem`], and reads an answer back from a closed set.
//!
//! At one instant, the nodes that have run form a closed set, and each closed set occurs in some
//! schedule. A value is alive when its writer is in the set and not all its readers are. Readers
//! follow the writer, so it counts `x(writer) - product of x(reader)`.

use super::events::Events;
use super::problem::Problem;
use crate::lists::Lists;
use crate::{Answer, Deadline, Halt, Instance, Node};

/// The margin to try first. Without negative latencies, any margin is exact.
pub(crate) const FIRST_MARGIN: i64 = 2;

/// How an instance's nodes stand in its problem.
pub(crate) struct Model<'a> {
    instance: Instance<'a>,
    /// Without offsets a node reads and writes at once, and is its own event.
    events: Option<Events>,
}

impl<'a> Model<'a> {
    /// With a `margin` (see [`super::events`]), the problem's optimum may be above the saturation.
    pub fn new(
        instance: Instance<'a>,
        margin: Option<i64>,
        deadline: Deadline,
    ) -> Result<(Self, Problem), Halt> {
        let (events, preds) = if instance.has_offsets() {
            let (events, implied) = Events::new(instance, margin, deadline)?;
            (Some(events), implied)
        } else {
            (None, instance.precedences.preds.clone())
        };
        let model = Self { instance, events };
        let values = instance.values;
        let mut weights = vec![0; preds.len()];
        let mut products = Lists::with_capacity(values.writers.len(), values.readers.items().len());
        for (&writer, readers) in values.writers.iter().zip(values.readers.iter()) {
            weights[model.written(writer) as usize] += 1;
            match readers {
                [] => {}
                &[reader] => weights[model.read(reader) as usize] -= 1,
                _ => products.push_list(readers.iter().map(|&reader| model.read(reader))),
            }
        }
        let costs = vec![1; products.len()];
        Ok((model, Problem { weights, preds, products, costs }))
    }

    #[inline]
    fn written(&self, node: Node) -> u32 {
        self.events.as_ref().map_or(node, |events| events.written[node as usize])
    }

    #[inline]
    fn read(&self, node: Node) -> u32 {
        self.events.as_ref().map_or(node, |events| events.read[node as usize])
    }

    /// It has as many values as the set scores, unless a margin let through a set with no schedule.
    pub fn answer(&self, chosen: &[bool]) -> Answer {
        Answer::at_instant(
            self.instance,
            |node| chosen[self.written(node) as usize],
            |node| chosen[self.read(node) as usize],
        )
    }
}
