//! Finds the body of a called function, and knows which functions work on images.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use highwater_fusion::ir::Name;
use memchr::memmem;

use crate::InputError;
use crate::code::c::syntax::{DeclarationId, Function, Mention, Type, TypeKind};
use crate::code::c::{File, standard};
use crate::code::{Code, Language, Library};

pub const ATOMIC: &str = "freia_aipo_";
pub const COMPOSITE: &str = "freia_cipo_";
/// Operations that an application brings along as C.
pub const EXTENDED: &str = "freia_ecipo_";
const OPERATION_PREFIXES: [&str; 3] = [ATOMIC, COMPOSITE, EXTENDED];

pub fn is_operation(name: &str) -> bool {
    OPERATION_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

pub fn names_operation(text: &[u8]) -> bool {
    OPERATION_PREFIXES.iter().any(|prefix| memmem::find(text, prefix.as_bytes()).is_some())
}

/// A call that lacks its semicolon parses as a macro that gives the type of the name after it.
pub fn hides_operation(ty: &Type) -> bool {
    match &ty.kind {
        TypeKind::Unknown(text) => names_operation(text.as_bytes()),
        TypeKind::Pointer(inner) | TypeKind::Array(inner) | TypeKind::Function(inner) => {
            hides_operation(inner)
        }
        _ => false,
    }
}

/// A function with its body.
#[derive(Clone)]
pub struct Callee {
    pub file: Rc<File>,
    pub index: usize,
}

impl Callee {
    pub fn function(&self) -> &Function {
        &self.file.unit.functions[self.index]
    }

    pub fn name(&self) -> &Name {
        &self.file.unit.declarations[self.function().declaration].name
    }

    fn key(&self) -> (*const File, usize) {
        (Rc::as_ptr(&self.file), self.index)
    }

    fn named(file: &Rc<File>, name: &str) -> Option<Self> {
        let is_it = |function: &Function| file.unit.declarations[function.declaration].name == name;
        Some(Self { file: file.clone(), index: file.unit.functions.iter().position(is_it)? })
    }
}

pub struct Functions<'a> {
    library: &'a Library,
    /// The composite operations and their kernels.
    pub built_in: Rc<File>,
    /// It keeps the other files alive, so their addresses can serve as keys.
    found: RefCell<HashMap<(*const File, Name), Option<Callee>>>,
    works_on_images: RefCell<HashMap<(*const File, usize), bool>>,
}

impl<'a> Functions<'a> {
    pub fn new(library: &'a Library) -> Result<Self, InputError> {
        // A library of its own keeps the user's macros out.
        let code = Code { language: Language::C, path: "cipo.c".into() };
        let built_in = Library::new(Default::default()).parse_c(include_bytes!("cipo.c"), &code)?;
        Ok(Self { library, built_in, found: RefCell::default(), works_on_images: RefCell::default() })
    }

    /// What a name in `file` calls: its own function, a composite operation, or the corpus's only one.
    pub fn find(&self, file: &Rc<File>, name: &Name, declaration: Option<DeclarationId>) -> Option<Callee> {
        let declaration = declaration.map(|id| &file.unit.declarations[id]);
        let is_object = declaration.is_some_and(|it| !matches!(it.ty.kind, TypeKind::Function(_)));
        if is_object || name.starts_with(ATOMIC) || name.starts_with("freia_common_") {
            return None;
        }
        if let Some(index) = declaration.and_then(|it| it.definition) {
            return Some(Callee { file: file.clone(), index });
        }
        let elsewhere = || {
            let other = standard::behaviour(name).is_none().then(|| self.library.c_file(name))??;
            Callee::named(&other, name)
        };
        let search =
            || Callee::named(file, name).or_else(|| Callee::named(&self.built_in, name)).or_else(elsewhere);
        self.found.borrow_mut().entry((Rc::as_ptr(file), name.clone())).or_insert_with(search).clone()
    }

    /// Whether it names an operation, or leads to a function that does.
    pub fn works_on_images(&self, callee: &Callee) -> bool {
        if let Some(&known) = self.works_on_images.borrow().get(&callee.key()) {
            return known;
        }
        let (mut waiting, mut seen) = (vec![callee.clone()], HashSet::default());
        let mut does = false;
        while let Some(next) = waiting.pop().filter(|_| !does) {
            match self.works_on_images.borrow().get(&next.key()) {
                Some(&known) => does = known,
                None if seen.insert(next.key()) => {
                    let function = next.function();
                    let is_own_name = |it: &&Mention| it.declaration == Some(function.declaration);
                    let others = || function.mentions.iter().filter(|it| !is_own_name(it));
                    let mut types =
                        others().filter_map(|it| Some(&next.file.unit.declarations[it.declaration?].ty));
                    does = others().any(|it| is_operation(&it.name))
                        || types.any(hides_operation)
                        || function.error.is_some()
                            && names_operation(next.file.quote(function.span).as_bytes());
                    let named = others().filter(|_| !does);
                    waiting.extend(named.filter_map(|it| self.find(&next.file, &it.name, it.declaration)));
                }
                None => {}
            }
        }
        let mut known = self.works_on_images.borrow_mut();
        known.extend(seen.into_iter().filter(|_| !does).map(|key| (key, false)));
        known.insert(callee.key(), does);
        does
    }

    /// The file's functions, each before those that it names unless they form a cycle.
    pub fn callers_first(&self, file: &Rc<File>) -> Vec<usize> {
        let functions = &file.unit.functions;
        let index_of: HashMap<&Name, usize> = (0..)
            .zip(functions)
            .map(|(index, function)| (&file.unit.declarations[function.declaration].name, index))
            .collect();
        let (mut order, mut is_seen) = (Vec::new(), vec![false; functions.len()]);
        let mut waiting: Vec<_> = (0..functions.len()).map(|index| (index, false)).collect();
        while let Some((index, is_finished)) = waiting.pop() {
            if is_finished {
                order.push(index);
            } else if !std::mem::replace(&mut is_seen[index], true) {
                waiting.push((index, true));
                let named = functions[index].mentions.iter().filter_map(|it| index_of.get(&it.name));
                waiting.extend(named.map(|&callee| (callee, false)));
            }
        }
        order.reverse();
        order
    }
}
