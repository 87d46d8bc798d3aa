//! Numbers what each vertex computes: two get one number only if they surely compute the same.

use foldhash::HashMap;

use crate::expression::{Token, tokens};
use crate::{Dag, Image, Operation};

#[derive(Clone, Debug)]
pub(super) struct Numbering {
    inputs: usize,
    of_vertex: Vec<usize>,
}

impl Numbering {
    pub fn new(dag: &Dag) -> Self {
        let mut numbering = Self { inputs: dag.inputs().count(), of_vertex: Vec::new() };
        let mut first_with: HashMap<_, usize> = HashMap::default();
        for (index, vertex) in dag.vertices().iter().enumerate() {
            let mut operands = numbering.operands(dag, index);
            if vertex.operation.commutes() {
                operands.sort_unstable();
            }
            let params: Vec<String> =
                dag.statement(index).params.iter().map(|text| numbering.spell(dag, index, text)).collect();
            let number = match vertex.operation {
                Operation::Copy => operands[0],
                operation => {
                    *first_with.entry((operation, operands, params)).or_insert(numbering.inputs + index)
                }
            };
            numbering.of_vertex.push(number);
        }
        numbering
    }

    /// One more than the highest number.
    pub fn count(&self) -> usize {
        self.inputs + self.of_vertex.len()
    }

    pub fn of(&self, image: Image) -> usize {
        match image {
            Image::Input(index) => index,
            Image::Vertex(index) => self.of_vertex[index],
        }
    }

    pub fn operands(&self, dag: &Dag, vertex: usize) -> Vec<usize> {
        dag.vertices()[vertex].inputs.iter().map(|&image| self.of(image)).collect()
    }

    /// A parameter, with each kernel and each written scalar spelled by its value.
    fn spell(&self, dag: &Dag, vertex: usize, param: &str) -> String {
        let mut spelled = String::new();
        for token in tokens(param) {
            let name = if let Token::Name(name) = token { name } else { "" };
            let mut reads = dag.vertices()[vertex].reads.iter().map(|&write| (write, &dag.writes()[write]));
            spelled += &match (reads.find(|(_, write)| write.name == name), dag.program().kernels.get(name)) {
                (Some((index, write)), _) if write.is_part => format!("Part({index})"),
                (Some((_, write)), _) => {
                    format!("Result({}, {})", self.of_vertex[write.vertex], write.position)
                }
                (None, Some(entries)) if !name.is_empty() => format!("{entries:?}"),
                _ => format!("{token:?}"),
            };
        }
        spelled
    }
}
