//! The mappers' view of a program: each distinct, live image and measure once.

use foldhash::HashMap;

use crate::expression::{Token, tokens};
use crate::{Dag, Image, Operation, ScalarWrite, Unit};

/// Nodes in an order in which each follows all that it needs.
#[derive(Clone, Debug)]
pub(crate) struct Flow {
    pub nodes: Vec<Node>,
    /// The node of each input and then of each vertex, if it has a live one.
    node_of: Vec<Option<usize>>,
    input_count: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    /// The input, or the first vertex, that it stands for.
    pub origin: Image,
    pub operands: Vec<usize>,
    /// The measure, host result or gate that must be known before the call that runs it.
    pub wait: Option<usize>,
    /// The nodes that have it as an operand, each once, in rising order.
    pub consumers: Vec<usize>,
    /// Whether the program is unfinished without it: an output, a measure or a host result.
    pub is_goal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Input,
    Poc,
    Alu,
    Threshold,
    /// All the measures of its operand.
    Measure,
    /// An image that the host computes.
    HostImage,
    /// A scalar that the host computes from images.
    HostResult,
    /// Known once all its operands are: it stands for arithmetic on several measures.
    Gate,
}

impl Kind {
    /// Whether a call computes this image.
    pub fn is_streamed(self) -> bool {
        matches!(self, Self::Poc | Self::Alu | Self::Threshold)
    }

    pub fn is_image(self) -> bool {
        self.is_streamed() || matches!(self, Self::Input | Self::HostImage)
    }

    /// Whether it happens between calls, as soon as it can, at no cost.
    pub fn is_on_host(self) -> bool {
        matches!(self, Self::HostImage | Self::HostResult | Self::Gate)
    }
}

impl Node {
    pub fn needs(&self) -> impl Iterator<Item = usize> {
        self.operands.iter().copied().chain(self.wait)
    }

    pub fn is_constant(&self) -> bool {
        self.kind == Kind::Alu && self.operands.is_empty()
    }

    /// The vertex of a node that is no input.
    pub fn vertex(&self) -> usize {
        let (Image::Vertex(index) | Image::Input(index)) = self.origin;
        index
    }
}

impl Flow {
    pub fn new(dag: &Dag) -> Self {
        let flow = Self { nodes: Vec::new(), node_of: Vec::new(), input_count: dag.inputs().count() };
        let mut builder = Builder { dag, flow, seen: HashMap::default(), scalars: Vec::new() };
        for input in dag.inputs() {
            let node = builder.push(Kind::Input, input, Vec::new(), None);
            builder.flow.node_of.push(Some(node));
        }
        for vertex in 0..dag.vertices().len() {
            let node = builder.add(vertex);
            builder.flow.node_of.push(node);
        }
        let mut flow = builder.flow;
        for output in dag.outputs() {
            flow.node_of(*output).into_iter().for_each(|node| flow.nodes[node].is_goal = true);
        }
        flow.drop_dead_nodes();
        flow
    }

    pub fn node_of(&self, image: Image) -> Option<usize> {
        match image {
            Image::Input(index) => self.node_of[index],
            Image::Vertex(index) => self.node_of[self.input_count + index],
        }
    }

    fn drop_dead_nodes(&mut self) {
        let mut is_live: Vec<bool> = self.nodes.iter().map(|node| node.is_goal).collect();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if is_live[index] {
                node.needs().for_each(|needed| is_live[needed] = true);
            }
        }
        let mut renumbered = vec![0; is_live.len()];
        for (old, mut node) in std::mem::take(&mut self.nodes).into_iter().enumerate() {
            if !is_live[old] {
                continue;
            }
            let new = self.nodes.len();
            renumbered[old] = new;
            node.operands.iter_mut().chain(&mut node.wait).for_each(|needed| *needed = renumbered[*needed]);
            for &operand in &node.operands {
                let consumers = &mut self.nodes[operand].consumers;
                consumers.extend((consumers.last() != Some(&new)).then_some(new));
            }
            self.nodes.push(node);
        }
        for node in &mut self.node_of {
            *node = node.filter(|&old| is_live[old]).map(|old| renumbered[old]);
        }
    }
}

/// A parameter's token, with names replaced by what they stand for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Piece<'a> {
    Text(Token<'a>),
    Kernel(&'a [i32]),
    Scalar(usize),
    End,
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Node(Operation, Vec<usize>, Vec<Piece<'a>>),
    Measure(usize),
    /// A statement's result, by its position.
    Result(Operation, Vec<usize>, Vec<Piece<'a>>, usize),
}

#[derive(Clone, Copy)]
struct Scalar {
    /// The first write that surely gave the same value.
    version: usize,
    wait: Option<usize>,
}

struct Builder<'a> {
    dag: &'a Dag,
    flow: Flow,
    seen: HashMap<Key<'a>, usize>,
    /// One for each write so far.
    scalars: Vec<Scalar>,
}

impl<'a> Builder<'a> {
    fn add(&mut self, index: usize) -> Option<usize> {
        let (vertex, origin) = (&self.dag.vertices()[index], Image::Vertex(index));
        let operands: Vec<usize> =
            vertex.inputs.iter().filter_map(|&image| self.flow.node_of(image)).collect();
        let wait = self.gate(origin, vertex.reads.iter().map(|&write| self.scalars[write].wait).collect());
        let (mut ordered, pieces) = (operands.clone(), self.pieces(index));
        if vertex.operation.commutes() {
            ordered.sort_unstable();
        }
        let kind = match vertex.unit {
            Unit::Poc => Some(Kind::Poc),
            Unit::Alu => Some(Kind::Alu),
            Unit::Threshold => Some(Kind::Threshold),
            Unit::Measure => Some(Kind::Measure),
            Unit::Host if vertex.output.is_some() => Some(Kind::HostImage),
            Unit::Host => Some(Kind::HostResult),
            Unit::Free => None,
        };
        let node = kind.map_or(operands.first().copied(), |kind| {
            let key = match kind {
                Kind::Measure => Key::Measure(operands[0]),
                _ => Key::Node(vertex.operation, ordered.clone(), pieces.clone()),
            };
            let fresh = self.flow.nodes.len();
            let node = *self.seen.entry(key).or_insert(fresh);
            Some(if node == fresh { self.push(kind, origin, operands, wait) } else { node })
        });
        for (position, write) in vertex.writes.clone().enumerate() {
            let ScalarWrite { is_part, earlier, .. } = self.dag.writes()[write];
            let key = Key::Result(vertex.operation, ordered.clone(), pieces.clone(), position);
            let version = if is_part { write } else { *self.seen.entry(key).or_insert(write) };
            let wait =
                self.gate(origin, vec![node.or(wait), earlier.and_then(|write| self.scalars[write].wait)]);
            self.scalars.push(Scalar { version, wait });
        }
        node
    }

    fn pieces(&self, vertex: usize) -> Vec<Piece<'a>> {
        let dag = self.dag;
        let meaning = |name: &str| {
            let write = dag.vertices()[vertex].reads.iter().find(|&&write| dag.writes()[write].name == name);
            let scalar = write.map(|&write| Piece::Scalar(self.scalars[write].version));
            scalar.or_else(|| dag.program().kernels.get(name).map(|entries| Piece::Kernel(entries)))
        };
        let piece = |token| match token {
            Token::Name(name) => meaning(name).unwrap_or(Piece::Text(token)),
            _ => Piece::Text(token),
        };
        dag.statement(vertex)
            .params
            .iter()
            .flat_map(|text| tokens(text).map(piece).chain([Piece::End]))
            .collect()
    }

    /// One node that is known when all of `waits` are.
    fn gate(&mut self, origin: Image, waits: Vec<Option<usize>>) -> Option<usize> {
        let mut waits: Vec<usize> = waits.into_iter().flatten().collect();
        waits.sort_unstable();
        waits.dedup();
        if waits.len() > 1 { Some(self.push(Kind::Gate, origin, waits, None)) } else { waits.pop() }
    }

    fn push(&mut self, kind: Kind, origin: Image, operands: Vec<usize>, wait: Option<usize>) -> usize {
        let is_goal = matches!(kind, Kind::Measure | Kind::HostResult);
        self.flow.nodes.push(Node { kind, origin, operands, wait, consumers: Vec::new(), is_goal });
        self.flow.nodes.len() - 1
    }
}
