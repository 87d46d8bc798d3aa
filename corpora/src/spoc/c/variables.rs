//! Declares the names in parameters and results, from the way in which each is used.

use std::collections::{BTreeMap, BTreeSet};

use highwater_spoc::expression::Token::{self, Name, Symbol};
use highwater_spoc::{Dag, Statement};

use super::text::contained_tokens;
use crate::InputError;
use crate::spoc::SpocFault;

const IMAGE_MEMBERS: [&str; 7] = ["bpp", "width", "height", "xStartWa", "yStartWa", "widthWa", "heightWa"];

/// The names that C or the header already gives a meaning.
const BUILT_IN: &str = "true false bool char short int long signed unsigned float double const sizeof \
    size_t NULL int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t INT8_MIN INT8_MAX \
    UINT8_MAX INT16_MIN INT16_MAX UINT16_MAX INT32_MIN INT32_MAX UINT32_MAX";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Number,
    /// `*p`, `m[i]` or a kernel.
    Pointer,
    /// `kernels[i]`.
    KernelTable,
    /// `s.x`.
    Structure,
    /// `s->x`.
    StructurePointer,
    /// `f(x)`, with the number of its arguments.
    Function(usize),
}

#[derive(Default)]
struct Variable<'a> {
    /// Unknown if it only stands alone as a result, which fits a number and a pointer alike.
    shape: Option<Shape>,
    members: BTreeSet<&'a str>,
    is_written: bool,
}

pub(super) struct Variables<'a>(BTreeMap<&'a str, Variable<'a>>);

/// The C that brings the variables into scope, and hands back those that were written.
#[derive(Default)]
pub(super) struct Declarations {
    pub types: Vec<String>,
    pub parameters: Vec<String>,
    pub prologue: Vec<String>,
    pub epilogue: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Kernel,
    Value,
    Result,
}

impl<'a> Variables<'a> {
    /// Finds the variables of the statements at `vertices`.
    pub fn new(dag: &'a Dag, vertices: impl IntoIterator<Item = usize>) -> Result<Self, InputError> {
        let mut variables = Self(BTreeMap::new());
        for vertex in vertices {
            let Statement { operation, params, results, line, .. } = dag.statement(vertex);
            let role =
                |position| if position == 0 && operation.takes_kernel() { Role::Kernel } else { Role::Value };
            let params = params.iter().enumerate().map(|(position, text)| (text, role(position)));
            for (text, role) in params.chain(results.iter().map(|text| (text, Role::Result))) {
                variables.scan(text, role).map_err(|reason| InputError {
                    line: *line,
                    cause: SpocFault::NotC { text: text.clone(), reason }.into(),
                })?;
            }
        }
        for write in dag.writes() {
            variables.0.entry(&write.name).or_default().is_written = true;
        }
        Ok(variables)
    }

    fn scan(&mut self, text: &'a str, role: Role) -> Result<(), &'static str> {
        let tokens = contained_tokens(text)?;
        if role == Role::Kernel && !matches!(tokens[..], [Name(_)] | [Name(_), Symbol("["), .., Symbol("]")])
        {
            return Err("a kernel must be a name, or an element of an array");
        }
        for (index, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..index], &tokens[index + 1..]);
            let name = match (*token, before.last(), after.first()) {
                (Symbol("]"), _, Some(Symbol("[" | "." | "->" | "(")))
                | (Symbol(")"), _, Some(Symbol("[" | "." | "->")))
                | (Name(_), Some(Symbol("." | "->")), Some(Symbol("[" | "." | "->" | "("))) => {
                    return Err("only one level of subscript or member can be declared");
                }
                (Name(_), Some(Symbol("." | "->")), _) => continue,
                (Name(name), ..) if !BUILT_IN.split_whitespace().any(|known| known == name) => name,
                _ => continue,
            };
            let variable = self.0.entry(name).or_default();
            let shape = shape(before, after, role);
            if let [Symbol("." | "->"), Name(member), ..] = after {
                variable.members.insert(member);
            }
            if variable.shape.zip(shape).is_some_and(|(known, found)| known != found) {
                return Err("it uses a name that is elsewhere of another type");
            }
            variable.shape = variable.shape.or(shape);
        }
        Ok(())
    }

    /// What a write assigns to. A lone name that is elsewhere a pointer was passed as one.
    pub fn target(&self, dag: &Dag, write: usize) -> String {
        let (name, text) =
            (&dag.writes()[write].name, dag.target(write).trim().trim_start_matches('&').trim());
        let is_pointer =
            self.0.get(name.as_str()).is_some_and(|variable| variable.shape == Some(Shape::Pointer));
        if is_pointer && text == name { format!("*{name}") } else { super::text::argument(text) }
    }

    /// `function` is the name of the function that they belong to.
    pub fn declare(&self, dag: &Dag, function: &str) -> Declarations {
        let mut all = Declarations::default();
        for (&name, variable) in &self.0 {
            if let Some(entries) = dag.program().kernels.get(name) {
                let entries: Vec<String> = entries.iter().map(i32::to_string).collect();
                all.prologue.push(format!("static const int32_t {name}[] = {{{}}};", entries.join(", ")));
                continue;
            }
            let access = if variable.is_written { "" } else { "const " };
            let structure = format!("struct {function}_{name}");
            let is_image = variable.shape == Some(Shape::StructurePointer)
                && variable.members.iter().all(|member| IMAGE_MEMBERS.contains(member));
            if !variable.members.is_empty() && !is_image {
                let members: Vec<&str> = variable.members.iter().copied().collect();
                all.types.push(format!("{structure} {{ int32_t {}; }};", members.join(", ")));
            }
            let parameter = match variable.shape.unwrap_or(Shape::Number) {
                Shape::Number => all.by_value("int32_t", name, variable.is_written),
                Shape::Structure => all.by_value(&structure, name, variable.is_written),
                Shape::Pointer => format!("{access}int32_t *{name}"),
                Shape::KernelTable => format!("const int32_t *const *{name}"),
                Shape::StructurePointer if is_image => format!("{access}spoc_image *{name}"),
                Shape::StructurePointer => format!("{access}{structure} *{name}"),
                Shape::Function(0) => format!("int32_t (*{name})(void)"),
                Shape::Function(arity) => format!("int32_t (*{name})({})", vec!["int32_t"; arity].join(", ")),
            };
            all.parameters.push(parameter);
        }
        all
    }
}

impl Declarations {
    /// The parameter of a variable that the text names directly. A written one is copied in and out.
    fn by_value(&mut self, c_type: &str, name: &str, is_written: bool) -> String {
        if !is_written {
            return format!("{c_type} {name}");
        }
        self.prologue.push(format!("{c_type} {name} = *spoc_result_{name};"));
        self.epilogue.push(format!("*spoc_result_{name} = {name};"));
        format!("{c_type} *spoc_result_{name}")
    }
}

fn shape(before: &[Token], after: &[Token], role: Role) -> Option<Shape> {
    let is_dereferenced = match before {
        [.., Symbol(")" | "]"), Symbol("*")] => false,
        _ => matches!(before, [Symbol("*")] | [.., Symbol(_), Symbol("*")]),
    };
    Some(match after.first() {
        Some(Symbol("[")) if role == Role::Kernel && before.is_empty() => Shape::KernelTable,
        Some(Symbol("[")) => Shape::Pointer,
        Some(Symbol(".")) => Shape::Structure,
        Some(Symbol("->")) => Shape::StructurePointer,
        Some(Symbol("(")) => Shape::Function(arity(&after[1..])),
        _ if is_dereferenced || role == Role::Kernel && before.is_empty() => Shape::Pointer,
        _ if role == Role::Result && before.is_empty() => return None,
        _ => Shape::Number,
    })
}

/// The number of arguments in the tokens after a call's opening parenthesis.
fn arity(tokens: &[Token]) -> usize {
    let (mut nesting, mut count) = (0, 0);
    for token in tokens {
        match token {
            Symbol(")") if nesting == 0 => break,
            Symbol("(" | "[") => nesting += 1,
            Symbol(")" | "]") => nesting -= 1,
            Symbol(",") if nesting == 0 => count += 1,
            _ => {}
        }
        count = count.max(1);
    }
    count
}
