//! Whether linear constraints have an integer solution, by Pugh's Omega test.
//!
//! Equalities are solved by unimodular substitutions. Inequalities lose one unknown at a time by
//! Fourier-Motzkin elimination, which is exact over the integers when one side's coefficients are all 1.
//! Otherwise no solution to the *real shadow* means none at all, one to the *dark shadow* means that
//! there is one, and any other lies on one of a few planes close to a lower bound.

/// The result of a search for a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    No,
    /// The numbers or the search grew too large.
    Maybe,
    Yes,
}

/// The constant, and then the coefficient of each unknown.
pub type Row = Vec<i64>;

const MAX_ROWS: usize = 400;

#[derive(Clone, Default)]
pub struct System {
    pub zero: Vec<Row>,
    pub nonnegative: Vec<Row>,
}

impl System {
    /// Each elimination takes one from the budget.
    pub fn solve(self, budget: &mut u32) -> Answer {
        self.search(budget).unwrap_or(Answer::Maybe)
    }

    /// `None` on overflow, or when the budget is spent.
    fn search(mut self, budget: &mut u32) -> Option<Answer> {
        loop {
            *budget = budget.checked_sub(1)?;
            while let Some(equality) = self.zero.pop() {
                if !self.eliminate_equality(equality)? {
                    return Some(Answer::No);
                }
            }
            if !self.tighten() {
                return Some(Answer::No);
            }
            let Some((column, is_exact)) = self.best_column() else { return Some(Answer::Yes) };
            let real = self.shadow(column, false)?;
            if is_exact {
                self = real;
            } else if real.solve(budget) == Answer::No {
                return Some(Answer::No);
            } else {
                return self.search_inexact(column, budget);
            }
        }
    }

    fn search_inexact(&self, column: usize, budget: &mut u32) -> Option<Answer> {
        let mut answer = self.shadow(column, true)?.solve(budget);
        let steepest = self.nonnegative.iter().map(|row| row[column]).min()?.checked_neg()?;
        for lower in self.nonnegative.iter().filter(|row| row[column] > 0) {
            let slope = lower[column];
            for distance in 0..=(steepest.checked_mul(slope)? - slope - steepest).div_euclid(steepest) {
                if answer == Answer::Yes {
                    return Some(answer);
                }
                let mut plane = lower.clone();
                plane[0] = plane[0].checked_sub(distance)?;
                answer = answer.max(Self { zero: vec![plane], ..self.clone() }.search(budget)?);
            }
        }
        Some(answer)
    }

    /// Returns whether the equality can hold.
    fn eliminate_equality(&mut self, mut equality: Row) -> Option<bool> {
        loop {
            let columns = (1..equality.len()).filter(|&column| equality[column] != 0);
            let Some(pivot) = columns.min_by_key(|&column| equality[column].unsigned_abs()) else {
                return Some(equality[0] == 0);
            };
            // A step of Euclid's algorithm: the pivot's unknown x becomes x - quotients . (1, the others).
            let divisor = equality[pivot];
            let mut quotients: Row =
                equality.iter().map(|entry| entry.checked_div(divisor)).collect::<Option<_>>()?;
            quotients[pivot] = 0;
            for row in self.zero.iter_mut().chain(&mut self.nonnegative).chain([&mut equality]) {
                if row[pivot] != 0 {
                    *row = combine(1, row, row[pivot].checked_neg()?, &quotients)?;
                }
            }
            if equality[1..].iter().filter(|&&entry| entry != 0).count() == 1 {
                // The constant is now a remainder, so the new unknown is 0, or no integer.
                self.zero.iter_mut().chain(&mut self.nonnegative).for_each(|row| row[pivot] = 0);
                return Some(equality[0] == 0);
            }
        }
    }

    /// Rounds each inequality to the integers and drops those that say nothing. Returns whether all can hold.
    fn tighten(&mut self) -> bool {
        let mut can_hold = true;
        self.nonnegative.retain_mut(|row| {
            let divisor = row[1..].iter().fold(0, |divisor, entry| gcd(divisor, entry.unsigned_abs()));
            can_hold &= divisor != 0 || row[0] >= 0;
            if let Ok(divisor @ 2..) = i64::try_from(divisor) {
                row.iter_mut().for_each(|entry| *entry = entry.div_euclid(divisor));
            }
            divisor != 0
        });
        self.nonnegative.sort_unstable_by(|a, b| (&a[1..], a[0]).cmp(&(&b[1..], b[0])));
        self.nonnegative.dedup_by(|looser, tighter| looser[1..] == tighter[1..]);
        can_hold
    }

    /// The unknown that is cheapest to eliminate, and whether that is exact.
    fn best_column(&self) -> Option<(usize, bool)> {
        let cost = |column: usize| {
            let entries = self.nonnegative.iter().map(|row| row[column]);
            let [lower, upper] =
                [1, -1].map(|sign| entries.clone().filter(|entry| entry.signum() == sign).count());
            let is_exact =
                entries.clone().all(|entry| entry <= 1) || entries.clone().all(|entry| entry >= -1);
            (lower + upper > 0).then_some((!is_exact, lower * upper, column))
        };
        let (is_inexact, _, column) = (1..self.nonnegative.first()?.len()).filter_map(cost).min()?;
        Some((column, !is_inexact))
    }

    fn shadow(&self, column: usize, is_dark: bool) -> Option<Self> {
        let with_sign = |sign| self.nonnegative.iter().filter(move |row| row[column].signum() == sign);
        let mut rows: Vec<Row> = with_sign(0).cloned().collect();
        for lower in with_sign(1) {
            for upper in with_sign(-1) {
                let (rise, fall) = (lower[column], upper[column].checked_neg()?);
                let mut row = combine(fall, lower, rise, upper)?;
                if is_dark {
                    row[0] = row[0].checked_sub((rise - 1).checked_mul(fall - 1)?)?;
                }
                rows.push(row);
            }
        }
        (rows.len() <= MAX_ROWS).then_some(Self { zero: Vec::new(), nonnegative: rows })
    }
}

fn combine(a: i64, left: &[i64], b: i64, right: &[i64]) -> Option<Row> {
    left.iter().zip(right).map(|(x, y)| x.checked_mul(a)?.checked_add(y.checked_mul(b)?)).collect()
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn it_agrees_with_brute_force_in_a_box() {
        let mut random = SmallRng::seed_from_u64(1);
        let mut counts = [0; 3];
        for _ in 0..4000 {
            let [equalities, inequalities] = [random.random_range(0..2), random.random_range(1..5)];
            let mut rows =
                |count| (0..count).map(|_| (0..4).map(|_| random.random_range(-7..=7)).collect()).collect();
            let mut system = System { zero: rows(equalities), nonnegative: rows(inequalities) };
            for (column, sign) in (1..4).flat_map(|column| [(column, 1), (column, -1)]) {
                let mut side = vec![3, 0, 0, 0];
                side[column] = sign;
                system.nonnegative.push(side);
            }
            let has_solution = (0..343).any(|at: i64| {
                let point = [1, at % 7 - 3, at / 7 % 7 - 3, at / 49 - 3];
                let value = |row: &Row| row.iter().zip(point).map(|(entry, x)| entry * x).sum::<i64>();
                system.zero.iter().all(|row| value(row) == 0)
                    && system.nonnegative.iter().all(|row| value(row) >= 0)
            });
            let answer = system.solve(&mut 5000);
            assert_ne!(answer, if has_solution { Answer::No } else { Answer::Yes });
            counts[answer as usize] += 1;
        }
        assert!(counts[0] > 500 && counts[1] < 40 && counts[2] > 500, "{counts:?}");
    }
}
