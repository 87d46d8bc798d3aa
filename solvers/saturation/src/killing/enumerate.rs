//! The published exact method: try every valid killing function.

use super::extended::ExtendedGraph;
use super::function::answer_under;
use super::potential;
use crate::{Answer, Deadline, Halt, Instance, Outcome, Status, Value};

/// The best of all valid killing functions, by exhaustive search. It is a baseline: use [`crate::exact`].
///
/// With offsets or negative latencies the best function can fall short of the saturation, so the
/// outcome is then a heuristic one.
pub fn enumerate(instance: Instance<'_>, deadline: Deadline) -> Outcome {
    let mut best = None;
    let halt = search(instance, deadline, &mut best).err();
    match (halt, best) {
        (None, Some(answer)) if instance.has_offsets() => Outcome::heuristic(Ok(answer)),
        (None, Some(answer)) => {
            Outcome { status: Status::Optimal, upper_bound: Some(answer.saturation()), answer: Some(answer) }
        }
        (halt, answer) => Outcome {
            status: Status::Halted(halt.unwrap_or(Halt::Time)),
            answer,
            upper_bound: Some(instance.value_count()),
        },
    }
}

/// Depth-first over the values that have a choice. A partial function that closes a cycle is
/// dropped with all its completions, and the search ends if every value is alive at once.
fn search(instance: Instance<'_>, deadline: Deadline, best: &mut Option<Answer>) -> Result<(), Halt> {
    let preds = &instance.precedences.preds;
    let succs = preds.transposed(instance.node_count());
    let potential = potential::find(instance, &succs, deadline)?;
    let mut graph = ExtendedGraph::new(preds, &succs);
    let mut killers: Vec<_> = potential.0.iter().map(|killers| killers.first().copied()).collect();
    let open: Vec<_> = (0..killers.len() as Value).filter(|&value| potential.of(value).len() > 1).collect();

    let mut choices: Vec<usize> = Vec::new();
    let mut next_choice = 0;
    loop {
        if let Some(&value) = open.get(choices.len()) {
            let rivals = potential.of(value);
            if let Some(choice) =
                (next_choice..rivals.len()).find(|&choice| graph.try_kill(rivals[choice], rivals))
            {
                killers[value as usize] = Some(rivals[choice]);
                deadline.check_at(choices.len())?;
                choices.push(choice);
                next_choice = 0;
                continue;
            }
        } else {
            let answer = answer_under(instance, &potential, &killers, deadline)?;
            if best.as_ref().is_none_or(|best| answer.saturation() > best.saturation()) {
                let is_all = answer.saturation() == killers.len();
                *best = Some(answer);
                if is_all {
                    return Ok(());
                }
            }
            if !choices.is_empty() {
                deadline.check()?;
            }
        }
        let Some(choice) = choices.pop() else { return Ok(()) };
        let rivals = potential.of(open[choices.len()]);
        graph.undo_kill(rivals[choice], rivals);
        next_choice = choice + 1;
    }
}
