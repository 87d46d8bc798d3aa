//! Polynomials with integer coefficients.

use std::ops::{Add, Mul, Neg, Sub};

use smallvec::{SmallVec, smallvec};

use super::omega::gcd;

/// An unknown integer.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub struct Atom(pub u32);

/// A product of atoms, sorted, and filled up with `NO_ATOM`.
pub type Monomial = [Atom; MAX_DEGREE];

const MAX_DEGREE: usize = 4;
const MAX_TERMS: usize = 48;
const NO_ATOM: Atom = Atom(u32::MAX);

/// Arithmetic never fails: a result that overflows or grows too long is *lost*, and stays so.
#[derive(Clone, Debug, Default, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub struct Poly {
    /// Sorted, with no zero coefficient.
    terms: SmallVec<[(Monomial, i64); 2]>,
    constant: i64,
    is_lost: bool,
}

impl From<i64> for Poly {
    fn from(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }
}

impl From<Atom> for Poly {
    fn from(atom: Atom) -> Self {
        Self { terms: smallvec![([atom, NO_ATOM, NO_ATOM, NO_ATOM], 1)], ..Self::default() }
    }
}

impl Poly {
    fn lost() -> Self {
        Self { is_lost: true, ..Self::default() }
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    pub fn as_constant(&self) -> Option<i64> {
        (self.terms.is_empty() && !self.is_lost).then_some(self.constant)
    }

    pub fn constant_term(&self) -> i64 {
        self.constant
    }

    /// All terms but the constant one.
    pub fn terms(&self) -> &[(Monomial, i64)] {
        &self.terms
    }

    pub fn factors(monomial: &Monomial) -> impl Iterator<Item = Atom> + Clone {
        monomial.iter().copied().take_while(|&atom| atom != NO_ATOM)
    }

    /// With repeats.
    pub fn atoms(&self) -> impl Iterator<Item = Atom> + Clone {
        self.terms.iter().flat_map(|(monomial, _)| Self::factors(monomial))
    }

    /// The quotient and remainder on division by an atom.
    pub fn divide_by(&self, divisor: Atom) -> (Self, Self) {
        let mut quotient = Self::default();
        let mut remainder = Self { terms: SmallVec::new(), ..*self };
        for &(mut monomial, coefficient) in &self.terms {
            match monomial.iter().position(|&atom| atom == divisor) {
                None => remainder.terms.push((monomial, coefficient)),
                Some(at) => {
                    monomial[at] = NO_ATOM;
                    quotient = quotient + &Self::term(monomial, coefficient);
                }
            }
        }
        (quotient, remainder)
    }

    /// Whether its coefficients' common divisor rules out that it is zero.
    pub fn is_never_zero(&self) -> bool {
        let divisor = self.terms.iter().fold(0, |divisor, term| gcd(divisor, term.1.unsigned_abs()));
        !self.is_lost && !self.constant.unsigned_abs().is_multiple_of(divisor)
    }

    /// The quotient, if every coefficient is a multiple of the divisor.
    pub fn divide_exactly(&self, divisor: i64) -> Option<Self> {
        let mut quotient = self.clone();
        for coefficient in quotient.terms.iter_mut().map(|term| &mut term.1).chain([&mut quotient.constant]) {
            *coefficient = (coefficient.checked_rem(divisor)? == 0).then(|| *coefficient / divisor)?;
        }
        Some(quotient)
    }

    /// Replaces the atoms for which `value_of` has a value.
    pub fn substitute(&self, value_of: impl Fn(Atom) -> Option<Self>) -> Self {
        if self.atoms().all(|atom| value_of(atom).is_none()) {
            return self.clone();
        }
        let start = Self { terms: SmallVec::new(), ..*self };
        self.terms.iter().fold(start, |sum, (monomial, coefficient)| {
            let factors = Self::factors(monomial).map(|atom| value_of(atom).unwrap_or_else(|| atom.into()));
            sum + &factors.fold(Self::from(*coefficient), |product, factor| product * &factor)
        })
    }

    fn term(mut monomial: Monomial, coefficient: i64) -> Self {
        monomial.sort_unstable();
        if monomial[0] == NO_ATOM || coefficient == 0 {
            return coefficient.into();
        }
        Self { terms: smallvec![(monomial, coefficient)], ..Self::default() }
    }

    fn plus_multiple(mut self, factor: i64, other: &Self) -> Option<Self> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for &(monomial, coefficient) in other.terms.iter().filter(|_| factor != 0) {
            let added = coefficient.checked_mul(factor)?;
            match self.terms.binary_search_by_key(&monomial, |term| term.0) {
                Err(at) => self.terms.insert(at, (monomial, added)),
                Ok(at) => match self.terms[at].1.checked_add(added)? {
                    0 => drop(self.terms.remove(at)),
                    sum => self.terms[at].1 = sum,
                },
            }
        }
        (!self.is_lost && !other.is_lost && self.terms.len() <= MAX_TERMS).then_some(self)
    }

    fn times(&self, other: &Self) -> Option<Self> {
        if let Some(factor) = other.as_constant() {
            return Self::default().plus_multiple(factor, self);
        }
        let mut product =
            Self { is_lost: other.is_lost, ..Self::default() }.plus_multiple(other.constant, self)?;
        for (right, factor) in &other.terms {
            product = product.plus_multiple(self.constant, &Self::term(*right, *factor))?;
            for (left, coefficient) in &self.terms {
                let mut monomial = [NO_ATOM; MAX_DEGREE];
                for (at, atom) in Self::factors(left).chain(Self::factors(right)).enumerate() {
                    *monomial.get_mut(at)? = atom;
                }
                product = product.plus_multiple(*coefficient, &Self::term(monomial, *factor))?;
            }
        }
        Some(product)
    }
}

impl Add<&Poly> for Poly {
    type Output = Self;
    fn add(self, other: &Self) -> Self {
        self.plus_multiple(1, other).unwrap_or_else(Self::lost)
    }
}

impl Add<i64> for Poly {
    type Output = Self;
    fn add(self, other: i64) -> Self {
        self + &Self::from(other)
    }
}

impl Sub<&Poly> for Poly {
    type Output = Self;
    fn sub(self, other: &Self) -> Self {
        self.plus_multiple(-1, other).unwrap_or_else(Self::lost)
    }
}

impl Sub for &Poly {
    type Output = Poly;
    fn sub(self, other: Self) -> Poly {
        self.clone() - other
    }
}

impl Mul<&Poly> for Poly {
    type Output = Self;
    fn mul(self, other: &Self) -> Self {
        self.times(other).unwrap_or_else(Self::lost)
    }
}

impl Neg for &Poly {
    type Output = Poly;
    fn neg(self) -> Poly {
        Poly::default() - self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_polynomials_are_equal_however_they_were_built() {
        let [x, y] = [Atom(0), Atom(1)].map(Poly::from);
        let product = (x.clone() + &y + 2) * &(&x - &y);
        let expanded = x.clone() * &(x.clone() + 2) - &(y.clone() * &(y.clone() + 2));
        assert_eq!(product, expanded);
        assert_eq!(
            product.substitute(|atom| Some((3 + 4 * i64::from(atom.0)).into())).as_constant(),
            Some(-48)
        );
        assert_eq!((x.clone() * &y + &x + 5).divide_by(Atom(0)), (y + 1, 5.into()));
    }

    #[test]
    fn overflow_is_never_a_value() {
        let huge = Poly::from(i64::MAX) + 1;
        assert_eq!(((&huge - &huge).as_constant(), (Poly::from(0) * &huge).as_constant()), (None, None));
    }
}
