//! From a mapper's plan to a mapping: drops what nothing uses, and places the host's steps.

use std::mem::replace;

use super::{Plan, Sides};
use crate::optimise::{Flow, Kind};
use crate::{Call, Depth, Mapping, Stage, Step, Tap};

/// Drops each store of an image that is already stored or never wanted, all the work and the loads
/// that then serve nothing, and the stages and calls that this leaves idle.
pub(super) fn tidy(flow: &Flow, mut plan: Plan) -> Plan {
    let mut is_stored: Vec<bool> = flow.nodes.iter().map(|node| !node.kind.is_streamed()).collect();
    for store in plan.iter_mut().flat_map(|call| &mut call.store) {
        *store = store.filter(|&image| !replace(&mut is_stored[image], true));
    }
    let feeds_host = |consumers: &[usize]| consumers.iter().any(|&node| flow.nodes[node].kind.is_on_host());
    let mut is_wanted: Vec<bool> =
        flow.nodes.iter().map(|node| node.is_goal || feeds_host(&node.consumers)).collect();
    for call in plan.iter_mut().rev() {
        call.store = call.store.map(|store| store.filter(|&image| is_wanted[image]));
        let mut is_used = call.store.map(|store| store.is_some());
        for stage in call.stages.iter_mut().rev() {
            is_used = prune(stage, is_used);
        }
        call.stages.retain(|stage| *stage != Stage::default());
        call.load = [0, 1].map(|side| call.load[side].filter(|_| is_used[side]));
        call.load.iter().flatten().for_each(|&image| is_wanted[image] = true);
    }
    plan.retain(|call| call.stages.iter().any(Stage::is_busy));
    plan
}

/// Takes which sides are used after a stage, and returns which are used before it.
fn prune(stage: &mut Stage, is_used_after: [bool; 2]) -> [bool; 2] {
    let mut is_tapped = [false; 3];
    for (side, is_used) in is_used_after.into_iter().enumerate() {
        if is_used || stage.measure[side] {
            stage.select[side].into_iter().for_each(|tap| is_tapped[tap as usize] = true);
        } else {
            (stage.select[side], stage.threshold[side]) = (Tap::STRAIGHT[side], None);
        }
    }
    stage.alu.take_if(|_| !is_tapped[Tap::Alu as usize]);
    stage.alu.iter().flat_map(|alu| &alu.sides).for_each(|&side| is_tapped[side] = true);
    stage.poc = [0, 1].map(|side| stage.poc[side].filter(|_| is_tapped[side]));
    [is_tapped[0], is_tapped[1]]
}

/// The images that leave a stage.
pub(super) fn leaving(stage: &Stage, entering: Sides) -> Sides {
    let taps = [
        stage.poc[0].or(entering[0]),
        stage.poc[1].or(entering[1]),
        stage.alu.as_ref().map(|alu| alu.vertex),
    ];
    [0, 1].map(|side| stage.threshold[side].or(stage.select[side].and_then(|tap| taps[tap as usize])))
}

/// Names the plan's nodes as the program does. Each host step goes just before what needs it.
pub(super) fn into_mapping(flow: &Flow, plan: Plan, depth: Depth) -> Mapping {
    let mut steps = Vec::with_capacity(plan.len());
    let mut has_run = vec![false; flow.nodes.len()];
    for Call { load, mut stages, store } in plan {
        let waits = stages.iter().flat_map(Stage::vertices).filter_map(|node| flow.nodes[node].wait);
        steps.extend(host_steps(flow, waits.chain(load.into_iter().flatten()).collect(), &mut has_run));
        for Stage { poc, alu, threshold, .. } in &mut stages {
            let nodes =
                poc.iter_mut().chain(threshold).flatten().chain(alu.as_mut().map(|alu| &mut alu.vertex));
            nodes.for_each(|node| *node = flow.nodes[*node].vertex());
        }
        let named = |sides: Sides| sides.map(|image| image.map(|node| flow.nodes[node].origin));
        steps.push(Step::Call(Call { load: named(load), stages, store: named(store) }));
    }
    steps.extend(host_steps(flow, (0..flow.nodes.len()).collect(), &mut has_run));
    Mapping { depth, steps }
}

fn host_steps(flow: &Flow, mut wanted: Vec<usize>, has_run: &mut [bool]) -> Vec<Step> {
    let mut due = Vec::new();
    while let Some(index) = wanted.pop() {
        let node = &flow.nodes[index];
        if node.kind.is_on_host() && !replace(&mut has_run[index], true) {
            wanted.extend(node.needs());
            due.extend((node.kind != Kind::Gate).then(|| node.vertex()));
        }
    }
    due.sort_unstable();
    due.into_iter().map(Step::Host).collect()
}
