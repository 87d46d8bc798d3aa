//! Union-find, for connected components.

/// Disjoint sets of `0..n`. A set's root is its least member, so results follow the numbering.
pub(crate) struct Partition {
    parent: Vec<u32>,
}

impl Partition {
    pub fn new(size: usize) -> Self {
        Self { parent: (0..size as u32).collect() }
    }

    #[inline]
    pub fn root(&mut self, mut member: u32) -> u32 {
        while self.parent[member as usize] != member {
            let above = self.parent[self.parent[member as usize] as usize];
            self.parent[member as usize] = above;
            member = above;
        }
        member
    }

    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.parent[a.max(b) as usize] = a.min(b);
    }

    pub fn join_all(&mut self, members: &[u32]) {
        for pair in members.windows(2) {
            self.join(pair[0], pair[1]);
        }
    }
}
