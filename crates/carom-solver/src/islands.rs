//! Which awake bodies are joined by contacts and joints.
//!
//! Islands are found afresh in each step, by union and find. That takes a few nanoseconds a manifold, is exact at
//! once when an island splits, and leaves no state to keep. A body is named here by its place among the awake ones.

use carom_core::{BodyKind, DenseSet, NONE};

use crate::schedule::Scheduled;

#[derive(Debug, Default)]
pub(crate) struct Islands {
    /// For each body, the first body of its island.
    pub(crate) roots: Vec<u32>,
    /// At each root, the island's bodies, manifolds and joints counted together.
    pub(crate) weights: Vec<u32>,
    /// For each manifold, its dynamic bodies. The first is `NONE` if it is not solved in this step.
    pub(crate) contact_ends: Vec<[u32; 2]>,
    /// Likewise for each joint.
    pub(crate) joint_ends: Vec<[u32; 2]>,
    pub(crate) count: usize,
}

impl Islands {
    pub(crate) fn find(&mut self, awake: &DenseSet, contacts: &[impl Scheduled], joints: &[impl Scheduled]) {
        let Self { roots, weights, contact_ends, joint_ends, count } = self;
        let bodies = awake.members().len();
        roots.clear();
        roots.extend(0..bodies as u32);
        weights.clear();
        weights.resize(bodies, 1);
        unite(awake, contacts, roots, weights, contact_ends);
        unite(awake, joints, roots, weights, joint_ends);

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

fn unite(awake: &DenseSet, links: &[impl Scheduled], roots: &mut [u32], weights: &mut [u32], ends: &mut Vec<[u32; 2]>) {
    ends.clear();
    ends.extend(links.iter().map(Scheduled::link).map(|link| {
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
