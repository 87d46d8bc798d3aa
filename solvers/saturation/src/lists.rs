//! Many short lists in two flat arrays: the form of every adjacency in this crate.

use std::ops::{Index, Range};

/// Lists numbered from 0. Items are pushed onto an open list, which [`Lists::close`] ends.
#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub(crate) struct Lists<T = u32> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Lists<T> {
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(lists + 1);
        starts.push(0);
        Self { starts, items: Vec::with_capacity(items) }
    }

    /// Sorts `(list, item)` pairs into `lists` lists, keeping their order within each.
    pub fn grouped(lists: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0u32; lists + 2];
        pairs.clone().for_each(|(list, _)| starts[list as usize + 2] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = vec![T::default(); total as usize];
        pairs.for_each(|(list, item)| {
            let next = &mut starts[list as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    /// Without a branch, for conditions that cannot be predicted.
    #[inline]
    pub fn push_if(&mut self, condition: bool, item: T) {
        self.items.push(item);
        self.items.truncate(self.items.len() - usize::from(!condition));
    }

    #[inline]
    pub fn close(&mut self) {
        self.starts.push(self.items.len() as u32);
    }

    #[inline]
    pub fn push_list(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.close();
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// All the items, list after list.
    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Where a list lies in [`Lists::items`].
    #[inline]
    pub fn span(&self, list: usize) -> Range<usize> {
        self.starts[list] as usize..self.starts[list + 1] as usize
    }

    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[T]> + ExactSizeIterator + Clone {
        self.starts.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }

    /// Every `(list, item)`.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, T)> + Clone {
        (0..).zip(self.iter()).flat_map(|(list, items)| items.iter().map(move |&item| (list, item)))
    }
}

impl Lists {
    /// For each of `targets` items, the lists that hold it, in rising order.
    pub fn transposed(&self, targets: usize) -> Self {
        Self::grouped(targets, self.pairs().map(|(list, item)| (item, list)))
    }
}

impl<T: Copy + Default> Default for Lists<T> {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl<T: Copy + Default> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.span(list)]
    }
}
