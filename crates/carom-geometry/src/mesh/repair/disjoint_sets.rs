//! Union–find, in which each member also knows whether it is flipped against the root of its set.

pub(super) struct DisjointSets {
    /// Each member's parent, and whether it is flipped against that. A root is the lowest member of its set.
    parents: Vec<(usize, bool)>,
}

impl DisjointSets {
    pub(super) fn new(members: usize) -> Self {
        Self { parents: (0..members).map(|member| (member, false)).collect() }
    }

    /// The root of a member's set, and whether the member is flipped against it.
    pub(super) fn find(&mut self, mut member: usize) -> (usize, bool) {
        let mut flipped = false;
        while self.parents[member].0 != member {
            let (parent, to_parent) = self.parents[member];
            let (grandparent, onward) = self.parents[parent];
            self.parents[member] = (grandparent, to_parent ^ onward);
            (member, flipped) = (grandparent, flipped ^ to_parent ^ onward);
        }
        (member, flipped)
    }

    /// Joins the sets of two members, unless they are in one already.
    pub(super) fn join(&mut self, a: usize, b: usize, flipped: bool) {
        let ((a, a_flipped), (b, b_flipped)) = (self.find(a), self.find(b));
        if a != b {
            self.parents[a.max(b)] = (a.min(b), a_flipped ^ b_flipped ^ flipped);
        }
    }

    /// The members of each set, in rising order.
    pub(super) fn groups(&mut self) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.parents.len()];
        (0..self.parents.len()).for_each(|member| groups[self.find(member).0].push(member));
        groups.retain(|group| !group.is_empty());
        groups
    }
}
