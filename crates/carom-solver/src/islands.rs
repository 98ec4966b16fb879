//! Which awake bodies are joined by contacts.
//!
//! Islands are found afresh in each step, by union and find. That takes a few nanoseconds a manifold, is exact at
//! once when an island splits, and leaves no state to keep. A body is named here by its place among the awake ones.

use carom_core::manifold::Link;
use carom_core::{BodyKind, DenseSet, NONE};

#[derive(Debug, Default)]
pub(crate) struct Islands {
    /// For each body, the first body of its island.
    pub(crate) roots: Vec<u32>,
    /// At each root, the island's bodies and manifolds counted together.
    pub(crate) weights: Vec<u32>,
    /// For each link, its dynamic bodies. The first is `NONE` if the link is not solved in this step.
    pub(crate) ends: Vec<[u32; 2]>,
    pub(crate) count: usize,
}

impl Islands {
    pub(crate) fn find(&mut self, awake: &DenseSet, links: &[Link]) {
        let Self { roots, weights, ends, count } = self;
        let bodies = awake.members().len();
        roots.clear();
        roots.extend(0..bodies as u32);
        weights.clear();
        weights.resize(bodies, 1);
        ends.clear();
        ends.extend(links.iter().map(|link| {
            let (first, dynamic) = (awake.position(link.bodies[0]), link.partner == BodyKind::Dynamic);
            let second = if dynamic { awake.position(link.bodies[1]) } else { NONE };
            if !link.is_solved() || first == NONE || dynamic && second == NONE {
                return [NONE; 2];
            }
            weights[first as usize] += 1;
            if dynamic {
                let (a, b) = (root_of(roots, first), root_of(roots, second));
                roots[a.max(b) as usize] = a.min(b);
            }
            [first, second]
        }));

        // A parent always comes before its child, so one pass forward settles everything.
        *count = 0;
        for body in 0..bodies {
            let root = roots[roots[body] as usize] as usize;
            roots[body] = root as u32;
            if root == body {
                *count += 1;
            } else {
                weights[root] += weights[body];
            }
        }
    }
}

#[inline(always)]
fn root_of(parents: &mut [u32], mut body: u32) -> u32 {
    loop {
        let parent = parents[body as usize];
        let grandparent = parents[parent as usize];
        if parent == grandparent {
            parents[body as usize] = parent;
            return parent;
        }
        parents[body as usize] = grandparent;
        body = grandparent;
    }
}
