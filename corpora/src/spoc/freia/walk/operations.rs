//! The atomic operations: their images, parameters, kernels and results.

use std::collections::BTreeSet;

use highwater_spoc::Operation;

use super::Walk;
use crate::code::c::syntax::Type;
use crate::spoc::freia::FreiaFault;
use crate::spoc::freia::functions::ATOMIC;
use crate::spoc::freia::trace::{Application, Entries, Event, Image, ImageId, Symbol};
use crate::spoc::freia::value::{Integer, Key, Kind, Place, Value};

/// The most entries of a convolution's kernel that are looked at.
const MAX_ENTRIES: i64 = 31 * 31;

impl Walk<'_> {
    pub(super) fn image(&mut self, place: Place) -> ImageId {
        let name = self.name_of(&place);
        let id = *self.image_ids.entry(place.clone()).or_insert(self.trace.images.len());
        if id == self.trace.images.len() {
            let symbol = self.new_symbol(Symbol::default());
            self.trace.images.push(Image { place, symbol });
        }
        // A new image has its name only once it is assigned.
        self.trace.symbols[self.trace.images[id].symbol].name =
            if name.is_empty() { "image".into() } else { name };
        id
    }

    /// What changes places with an image is one too, even if no operation is applied to it.
    pub(super) fn add_moved_images(&mut self) {
        let moves: BTreeSet<_> = self.trace.moves().flat_map(|[from, to]| [[from, to], [to, from]]).collect();
        let mut known: BTreeSet<_> = self.trace.images.iter().map(|image| image.place.object).collect();
        let mut waiting = Vec::from_iter(known.iter().copied());
        while let Some(object) = waiting.pop() {
            for &[_, other] in moves.range([object, 0]..[object + 1, 0]).filter(|it| known.insert(it[1])) {
                self.image(Place::whole(other).part(Key::Index(0)));
                waiting.push(other);
            }
        }
    }

    pub(super) fn apply(&mut self, name: &str, arguments: &[Value]) -> Result<(), FreiaFault> {
        let operation = name.strip_prefix(ATOMIC).and_then(Operation::named);
        let operation = operation.filter(|it| !matches!(it, Operation::Scalar | Operation::ScalarCopy));
        let operation = operation.ok_or_else(|| FreiaFault::UnknownOperation(name.into()))?;
        let signature = operation.signature();
        let first_param = signature.outputs + signature.inputs;
        let first_result = first_param + signature.params;
        let (expected, found) = (first_result + signature.results, arguments.len());
        if found != expected {
            return Err(FreiaFault::Count { name: name.into(), expected, found });
        }
        let wrong =
            |at: usize, expected| FreiaFault::Argument { name: name.into(), position: at + 1, expected };
        // Old compilers let an integer variable pass for a pointer. Its kernel is simply not known.
        let as_pointer = |at: usize| {
            let symbol = arguments[at].as_symbol().filter(|_| at == first_param && operation.takes_kernel());
            symbol.map_or(arguments[at].clone(), |it| {
                Value::symbol(it, Kind::Opaque, arguments[at].measures().collect())
            })
        };
        let mut places = |range: std::ops::Range<usize>, expected| {
            range
                .map(|at| self.target(&as_pointer(at)).ok_or_else(|| wrong(at, expected)))
                .collect::<Result<Vec<_>, _>>()
        };
        let kernels = usize::from(operation.takes_kernel());
        let images = places(0..first_param, "an image")?;
        let kernel = places(first_param..first_param + kernels, "a kernel")?;
        let targets = places(first_result..expected, "the address of a result")?;

        let numbers = first_param + kernels..first_result;
        let mut params = Vec::new();
        if let Some(kernel) = kernel.first() {
            let size =
                arguments[numbers.clone()].iter().try_fold(1i64, |size, it| size.checked_mul(it.number()?));
            params.push(self.kernel(kernel, if numbers.is_empty() { Some(9) } else { size }));
        }
        for at in numbers {
            params.push(self.parameter(&arguments[at]).ok_or_else(|| wrong(at, "a number"))?);
        }
        let mut inputs: Vec<_> = images.into_iter().map(|place| self.image(place)).collect();
        let output = inputs.drain(..signature.outputs).next();
        let mut results = Vec::new();
        for target in &targets {
            let symbol = self.new_symbol(Symbol { name: self.name_of(target), ..Symbol::default() });
            results.push(symbol);
        }
        let (line, site) = (self.line, self.site);
        let application = Application {
            operation,
            output,
            inputs,
            params,
            results: results.clone(),
            line,
            site,
            previous_volume: None,
        };
        self.emit(Event::Operation(Box::new(application)));
        for (target, symbol) in targets.iter().zip(results) {
            self.store_result(target, &Value::symbol(symbol, Kind::Integer(Integer::INT), [symbol].into()));
        }
        Ok(())
    }

    /// FREIA writes 32 bits, whatever type the pointer had.
    fn store_result(&mut self, target: &Place, result: &Value) {
        let ty = Integer::of(&self.type_of(target).kind);
        let stored = self.store(target, result);
        if let Some(part) =
            self.contents_mut(target.object).parts.get_mut(&target.path).filter(|it| **it == stored)
        {
            match ty {
                Some(integer @ Integer { bits: 32, .. }) => {
                    *part = Value::symbol(
                        result.as_symbol().unwrap_or_default(),
                        Kind::Integer(integer),
                        result.measures().collect(),
                    );
                }
                None if stored.kind() == Kind::Opaque => *part = result.clone(),
                _ => {}
            }
        }
    }

    fn parameter(&mut self, value: &Value) -> Option<String> {
        let is_plain = value.as_symbol().is_some() || matches!(value, Value::Pointer { .. });
        match if is_plain { value.clone() } else { self.convert(value, &Type::INT.kind, "value") } {
            Value::Number(number, _) => Some(number.to_string()),
            Value::Unknown(unknown) => Some(unknown.text.clone()),
            Value::Pointer { .. } => None,
        }
    }

    /// The same entries in the same place give the same symbol.
    fn kernel(&mut self, first: &Place, size: Option<i64>) -> String {
        let size = size.filter(|size| (1..=MAX_ENTRIES).contains(size));
        let entries: Vec<Value> = match size {
            Some(size) => (0..size).map(|index| self.load(&first.clone().offset(Some(index)))).collect(),
            None => vec![self.load(&first.clone().offset(None))],
        };
        let texts: Vec<_> = entries.iter().map(|entry| self.parameter(entry).unwrap_or_default()).collect();
        let key = (first.clone(), texts);
        if !self.kernels.contains_key(&key) {
            let known: Option<Vec<i32>> = entries.iter().map(|entry| Some(entry.number()? as i32)).collect();
            // Entries that are numbers go with the measured ones, since the caller cannot know them.
            let is_computed = |index: &usize| {
                entries[*index].number().is_some() || entries[*index].measures().next().is_some()
            };
            let measured = (0..entries.len()).filter(is_computed).map(|index| (index, key.1[index].clone()));
            let array = Place {
                object: first.object,
                path: first.path[..first.path.len().saturating_sub(1)].to_vec(),
            };
            let symbol = Symbol {
                name: self.name_of(&array),
                measures: entries.iter().flat_map(Value::measures).collect(),
                entries: Some(known.map_or_else(|| Entries::Measured(measured.collect()), Entries::Known)),
                ..Symbol::default()
            };
            let symbol = self.new_symbol(symbol);
            self.kernels.insert(key.clone(), symbol);
        }
        format!("{{{}}}", self.kernels[&key])
    }
}
