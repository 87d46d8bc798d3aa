//! Calls: those that are followed, FREIA's common functions, and those of which nothing is known.

use std::rc::Rc;

use super::control::Target;
use super::memory::{SIZES, undeclared_type};
use super::{Frame, MAX_CALL_DEPTH, MAX_HOST_STEPS, Walk, Walked};
use crate::code::c::standard::{self, Behaviour};
use crate::code::c::syntax::{Expr, ExprKind, Type, TypeKind};
use crate::spoc::freia::FreiaFault;
use crate::spoc::freia::functions::{ATOMIC, COMPOSITE, Callee, EXTENDED};
use crate::spoc::freia::trace::{Event, Symbol};
use crate::spoc::freia::value::{Key, ObjectId, Place, Value};

/// Calls are taken to succeed, so a test of the status is no branch.
pub const SUCCESS: Value = Value::int(0);

impl Walk<'_> {
    pub(super) fn call(&mut self, callee: &Expr, arguments: &[Expr]) -> Walked<Value> {
        let values = arguments.iter().map(|argument| self.evaluate(argument)).collect::<Walked<Vec<_>>>()?;
        let ExprKind::Name(name, id) = &callee.kind else {
            self.evaluate(callee)?;
            return Ok(self.call_unknown("value", &values, &undeclared_type()));
        };
        let file = self.frame.file.clone();
        let result = match id.map(|id| &file.unit.declarations[id].ty.kind) {
            Some(TypeKind::Function(result)) => (**result).clone(),
            _ => undeclared_type(),
        };
        let fault = match self.functions.find(&file, name, *id) {
            _ if name.starts_with(ATOMIC) => match self.apply(name, &values) {
                Ok(()) => return Ok(SUCCESS),
                Err(fault) => fault,
            },
            Some(callee) if self.functions.works_on_images(&callee) => {
                match self.check_call(&callee, &values) {
                    Ok(()) => return self.follow(&callee, Some(&values)),
                    Err(fault) => fault,
                }
            }
            Some(callee) => {
                return Ok(self
                    .try_host(&callee, &values)
                    .unwrap_or_else(|| self.call_unknown(name, &values, &result)));
            }
            None if name.starts_with(COMPOSITE) => FreiaFault::UnknownOperation(name.to_string()),
            None if name.starts_with(EXTENDED) => FreiaFault::MissingBody(name.to_string()),
            None => {
                return Ok(self
                    .call_common(name, &values)
                    .unwrap_or_else(|| self.call_unknown(name, &values, &result)));
            }
        };
        let objects = self.targets(&values);
        self.emit(Event::Fault { fault, line: self.line, objects });
        Ok(SUCCESS)
    }

    fn targets(&mut self, values: &[Value]) -> Vec<ObjectId> {
        values.iter().filter_map(|value| Some(self.target(value)?.object)).collect()
    }

    fn check_call(&self, callee: &Callee, values: &[Value]) -> Result<(), FreiaFault> {
        let (parameters, declarations) = (&callee.function().parameters, &callee.file.unit.declarations);
        let is_built_in = Rc::ptr_eq(&callee.file, &self.functions.built_in);
        let (name, expected, found) = (callee.name().to_string(), parameters.len(), values.len());
        if found < expected || is_built_in && found > expected {
            return Err(FreiaFault::Count { name, expected, found });
        }
        let connexity = parameters.iter().position(|&id| is_built_in && declarations[id].name == "connexity");
        match connexity.and_then(|position| values[position].number()) {
            None | Some(4 | 6 | 8) => Ok(()),
            Some(other) => Err(FreiaFault::Connexity(other)),
        }
    }

    /// Walks a function's body. With no arguments, its parameters come from outside.
    pub(super) fn follow(&mut self, callee: &Callee, arguments: Option<&[Value]>) -> Walked<Value> {
        let function = callee.function();
        let is_own = Rc::ptr_eq(&callee.file, &self.root) && function.is_own;
        match &function.error {
            Some(error) if is_own => return Err(error.clone().into()),
            Some(_) => {
                return Err(FreiaFault::Unsupported("a call of a function that does not parse").at(self.line));
            }
            None if self.frame.depth >= MAX_CALL_DEPTH => return Err(FreiaFault::TooDeep.at(self.site)),
            None => self.trace.helpers.extend(is_own.then_some(callee.index)),
        }
        let (mark, line, first_read) = (self.mark(), self.line, self.frame.first_read);
        let frame = Frame {
            has_own_lines: is_own,
            first_read,
            ..Frame::new(callee.file.clone(), self.frame.depth + 1)
        };
        let caller = std::mem::replace(&mut self.frame, frame);
        self.bind(callee, arguments);
        let walked = self.block(&function.body, None);
        self.land(&Target::Return, mark, None);
        let result = self.load(&self.frame.result.clone());
        let frame = std::mem::replace(&mut self.frame, caller);
        frame
            .variables
            .values()
            .chain([&frame.result.object])
            .for_each(|object| drop(self.memory.remove(object)));
        self.line = line;
        walked?;
        if let Some(route) = self.routes.get(mark.routes) {
            return Err(FreiaFault::Unsupported("a jump into a block or a loop").at(route.line));
        }
        self.close_region(mark);
        Ok(result)
    }

    fn bind(&mut self, callee: &Callee, arguments: Option<&[Value]>) {
        let (function, declarations) = (callee.function(), &callee.file.unit.declarations);
        let result = match &declarations[function.declaration].ty.kind {
            TypeKind::Function(result) => (**result).clone(),
            _ => undeclared_type(),
        };
        self.frame.result = Place::whole(self.new_object(callee.name(), result, false));
        for (position, &id) in function.parameters.iter().enumerate() {
            let object =
                self.new_object(&declarations[id].name, declarations[id].ty.clone(), arguments.is_none());
            self.frame.variables.insert(id, object);
            let parameter = Place::whole(object);
            match arguments.and_then(|values| values.get(position)) {
                Some(value) => drop(self.store(&parameter, value)),
                None if matches!(declarations[id].ty.kind, TypeKind::Pointer(_)) => {
                    // As a variable like any other, it can take part in a swap.
                    let value = self.load(&parameter);
                    self.storage[object].found_pointees.clear();
                    self.store(&parameter, &value);
                }
                None => {}
            }
        }
    }

    /// Follows a function that applies no operation, unless that proves hard.
    fn try_host(&mut self, callee: &Callee, values: &[Value]) -> Option<Value> {
        let (mark, memory, limit, was_reachable) =
            (self.mark(), self.snapshot(), self.step_limit, self.is_reachable);
        self.step_limit = limit.min(self.steps + 4 * MAX_HOST_STEPS);
        let result = self.follow(callee, Some(values));
        self.step_limit = limit;
        if result.is_err() {
            self.rewind(mark, memory);
            self.is_reachable = was_reachable;
        }
        result.ok()
    }

    /// FREIA's functions that make, free, check and move images.
    fn call_common(&mut self, name: &str, values: &[Value]) -> Option<Value> {
        let name = name.strip_prefix("freia_common_")?;
        let first = values.first().and_then(|value| self.target(value));
        match (name, first) {
            ("create_data", _) => return Some(self.create_image(values)),
            _ if name.starts_with("check_") => return Some(Value::int(1)),
            ("destruct_data" | "get_wa", None) => {}
            ("destruct_data", Some(place)) => {
                let image = self.image(place);
                self.emit(Event::Clear(image));
            }
            ("get_wa", Some(_)) => drop(self.call_unknown(name, &values[1..], &Type::INT)),
            ("rx_image" | "tx_image", Some(place)) => {
                let (object, image) = (place.object, self.image(place.clone()));
                let is_certain = place.is_exact() && self.trace.objects[object].pointer.is_none();
                self.emit(if name == "rx_image" && is_certain {
                    Event::Receive(image)
                } else {
                    Event::Touch(object)
                });
                return Some(self.call_unknown("freia_status", &values[1..], &Type::INT));
            }
            _ => return None,
        }
        Some(SUCCESS)
    }

    fn create_image(&mut self, sizes: &[Value]) -> Value {
        let place = self.new_pointee("", undeclared_type(), false);
        for (member, position) in SIZES.into_iter().zip([0, 1, 2, 1, 2]) {
            if let Some(size) = sizes.get(position).and_then(|size| size.converted(&Type::INT.kind)) {
                let path = place.clone().part(Key::Member(member.into())).path;
                Rc::make_mut(&mut self.storage[place.object].initial).parts.insert(path, size);
            }
        }
        let image = self.image(place.clone());
        self.emit(Event::Clear(image));
        Value::pointer(place)
    }

    /// It may read and write all that its arguments lead to and, unless it is a library's, any global.
    fn call_unknown(&mut self, name: &str, values: &[Value], result: &Type) -> Value {
        let behaviour = standard::behaviour(name);
        let given = self.targets(values);
        let given = self.read_all(given);
        let is_of_library = behaviour.is_some() || name.starts_with("freia_") || name == "get_wa";
        let mut globals: Vec<_> = self.globals.values().copied().filter(|_| !is_of_library).collect();
        globals.sort_unstable();
        let seen = self.read_all(globals.iter().copied());
        given.union(&seen).for_each(|&object| self.emit(Event::Touch(object)));

        let mut measures = self.measures_since(self.frame.first_read);
        if !is_of_library {
            self.leaked.append(&mut measures);
            measures = self.leaked.clone();
        }
        let symbol =
            |origins| Symbol { name: name.into(), measures: measures.clone(), origins, ..Symbol::default() };
        let writes = !matches!(behaviour, Some(Behaviour::Touches(modes, _)) if !modes.contains('w'));
        let rest = self.new_symbol(symbol(given.iter().copied().collect()));
        given.iter().filter(|_| writes).for_each(|&object| self.forget(object, rest));
        let rest = self.new_symbol(symbol(Vec::new()));
        for object in globals {
            // A global that points to an image is taken to go on doing so.
            if !matches!(self.storage[object].ty.element().kind, TypeKind::Pointer(_) | TypeKind::Record(_)) {
                self.forget(object, rest);
            }
        }
        match behaviour {
            Some(Behaviour::Exits) => {
                self.emit(Event::Stop);
                self.is_reachable = false;
            }
            Some(Behaviour::Allocates) => {
                return Value::pointer(self.new_pointee("", undeclared_type(), false));
            }
            _ => {}
        }
        let value = self.unknown(symbol(given.into_iter().collect()), &result.kind);
        self.reads.extend(value.measures());
        value
    }
}
