//! The identities. A program does not state its pixel type, so each holds in all of them, and none
//! rests on what happens at a border or in a division by zero.

use crate::Operation::{self, *};
use crate::expression::literal;
use crate::{PixelType, Unit};

const CENTRE_ONLY: [i32; 9] = [0, 0, 0, 0, 1, 0, 0, 0, 0];

/// An operation on numbered images.
#[derive(Clone, Debug)]
pub(super) struct Term {
    pub operation: Operation,
    pub images: Vec<usize>,
    pub params: Vec<String>,
}

pub(super) enum Simpler {
    Image(usize),
    Term(Term),
}

/// What the rules may ask about the statements before this one.
pub(super) trait Context {
    /// What computes an image, unless a scalar in its parameters has been written since.
    fn definition(&self, image: usize) -> Option<&Term>;
    fn has_one_use(&self, image: usize) -> bool;
    fn kernel(&self, param: &str) -> Option<&[i32]>;
}

/// The first rule that applies. Each lowers the number of operands or of operations above them.
pub(super) fn simplify(term: &Term, context: &impl Context) -> Option<Simpler> {
    centre_only_kernel(term, context)
        .or_else(|| equal_operands(term))
        .or_else(|| constant_operands(term, context))
        .or_else(|| constant_form(term, context))
        .or_else(|| special_constant(term))
        .or_else(|| merged_additions(term, context))
        .or_else(|| double_negation(term, context))
}

fn constant(value: i64) -> Simpler {
    Simpler::Term(Term { operation: SetConstant, images: Vec::new(), params: vec![value.to_string()] })
}

fn with_constant(operation: Operation, image: usize, param: String) -> Simpler {
    Simpler::Term(Term { operation, images: vec![image], params: vec![param] })
}

fn constant_of(image: usize, context: &impl Context) -> Option<&String> {
    context.definition(image).filter(|term| term.operation == SetConstant).map(|term| &term.params[0])
}

fn centre_only_kernel(term: &Term, context: &impl Context) -> Option<Simpler> {
    let kernel = context.kernel(term.params.first().filter(|_| term.operation.takes_kernel())?)?;
    let keeps_pixels = match term.operation {
        Convolution => kernel == CENTRE_ONLY && term.params[1..] == ["3", "3"],
        _ => kernel.iter().map(|&entry| i32::from(entry != 0)).eq(CENTRE_ONLY),
    };
    keeps_pixels.then(|| Simpler::Image(term.images[0]))
}

fn equal_operands(term: &Term) -> Option<Simpler> {
    match (term.operation, &term.images[..]) {
        (Sub | Subsat | Absdiff | Xor, [a, b]) if a == b => Some(constant(0)),
        (Inf | Sup | And | Or, [a, b]) if a == b => Some(Simpler::Image(*a)),
        (Add, [a, b]) if a == b => Some(with_constant(MulConst, *a, "2".to_owned())),
        _ => None,
    }
}

/// Folds a pixel-wise operation on known constants, if one number gives its result in every type.
fn constant_operands(term: &Term, context: &impl Context) -> Option<Simpler> {
    if !matches!(term.operation.unit(), Unit::Alu | Unit::Threshold)
        || matches!(term.operation, SetConstant | Mask)
    {
        return None;
    }
    let pixels = term.images.iter().map(|&image| literal(constant_of(image, context)?));
    let pixels: Vec<i64> = pixels.collect::<Option<_>>()?;
    let params: Vec<i64> = term.params.iter().map(|text| literal(text)).collect::<Option<_>>()?;
    let [narrow, wide] = PixelType::ALL.map(|pixel_type| {
        let pixels: Vec<i64> = pixels.iter().map(|&pixel| pixel_type.wrap(pixel)).collect();
        pixel_type.defined_pointwise(term.operation, &pixels, &params)
    });
    wide.filter(|&wide| Some(PixelType::U8.wrap(wide)) == narrow).map(constant)
}

fn constant_form(term: &Term, context: &impl Context) -> Option<Simpler> {
    [0, 1].into_iter().find_map(|kept| {
        let form = term.operation.keeping_image(kept)?;
        Some(with_constant(form, term.images[kept], constant_of(term.images[1 - kept], context)?.clone()))
    })
}

/// Neutral and absorbing constants.
fn special_constant(term: &Term) -> Option<Simpler> {
    match (term.operation, literal(term.params.first()?)?) {
        (AddConst | SubConst | AddsatConst | SubsatConst | OrConst | XorConst, 0)
        | (MulConst | DivConst, 1)
        | (AndConst, -1) => Some(Simpler::Image(term.images[0])),
        (MulConst | AndConst, 0) => Some(constant(0)),
        (OrConst, -1) => Some(constant(-1)),
        _ => None,
    }
}

/// If the inner sum had other uses, merging would keep two images alive where one was enough. Only
/// numbers are merged: a variable may have a C type in which the sum rounds or overflows.
fn merged_additions(term: &Term, context: &impl Context) -> Option<Simpler> {
    let addend = |term: &Term| match term.operation {
        AddConst => literal(&term.params[0]),
        SubConst => literal(&term.params[0]).map(i64::wrapping_neg),
        _ => None,
    };
    let outer = addend(term)?;
    let inner = context.definition(term.images[0]).filter(|_| context.has_one_use(term.images[0]))?;
    let sum = PixelType::S16.wrap(outer.wrapping_add(addend(inner)?));
    Some(with_constant(AddConst, inner.images[0], sum.to_string()))
}

fn double_negation(term: &Term, context: &impl Context) -> Option<Simpler> {
    let negated = *term.images.first().filter(|_| term.operation == Not)?;
    let inner = context.definition(negated).filter(|inner| inner.operation == Not)?;
    context.has_one_use(negated).then(|| Simpler::Image(inner.images[0]))
}
