//! Which awake bodies are joined by contacts and joints.
//!
//! Islands are found afresh in each step, by union and find. That takes a few nanoseconds a manifold, is exact at
//! once when an island splits, and leaves no state to keep. A body is named here by its index in the list of awake
//! bodies.
//!
//! **A parent always comes before its child**, so an island's root is its first body, in whatever order threads unite.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use carom_core::manifold::RowFlags;
use carom_core::{BodyKind, DenseSet, NONE};
use carom_tasks::{Executor, for_each};

use super::edges::GraphEdge;
use crate::articulation::Articulations;
use crate::tuning::{JOINTED_HEAP_SHARE, MIN_RUBBLE, SMALL_ISLAND};

/// Edges in a block.
const GRAIN: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct Islands {
    parents: Vec<AtomicU32>,
    /// For each body, the first body of its island.
    pub(crate) roots: Vec<u32>,
    /// At each root, how many bodies the island has.
    pub(crate) sizes: Vec<u32>,
    /// There too, how many joints it has.
    joints: Vec<u32>,
    /// There too, how many of its bodies are links. It is empty if no articulation is awake.
    links: Vec<u32>,
    /// Every awake link.
    pub(crate) all_links: Vec<u32>,
    /// For each manifold, its dynamic bodies. The first is `NONE` if it is not solved in this step.
    pub(crate) contact_ends: Vec<[u32; 2]>,
    /// For each joint, its dynamic bodies. The first is `NONE` if it is not solved in this step.
    pub(crate) joint_ends: Vec<[u32; 2]>,
    pub(crate) count: usize,
}

impl Islands {
    pub(crate) fn find(
        &mut self,
        executor: &dyn Executor,
        awake: &DenseSet,
        contacts: &[impl GraphEdge],
        (joints, articulations): (&[impl GraphEdge], &Articulations),
    ) {
        let Self { parents, roots, sizes, joints: joint_counts, links, all_links, contact_ends, joint_ends, count } =
            self;
        let bodies = awake.members().len();
        parents.clear();
        parents.extend((0..bodies as u32).map(AtomicU32::new));
        all_links.clear();
        for (_, own, first) in articulations.awake(awake) {
            for link in own.moving_links().map(|(_, body)| awake.position(body)) {
                join(parents, [first, link], true);
                all_links.push(link);
            }
        }
        unite(executor, awake, contacts, parents, contact_ends);
        unite(executor, awake, joints, parents, joint_ends);

        sizes.clear();
        sizes.resize(bodies, 0);
        roots.clear();
        roots.extend(parents.iter_mut().map(|parent| *parent.get_mut()));
        *count = 0;
        for body in 0..bodies {
            roots[body] = roots[roots[body] as usize];
            *count += usize::from(roots[body] as usize == body);
        }
        tally(roots.iter().copied(), sizes);
        links.clear();
        links.resize(if all_links.is_empty() { 0 } else { bodies }, 0);
        all_links.iter().for_each(|&link| links[roots[link as usize] as usize] += 1);
        joint_counts.clear();
        joint_counts.resize(bodies, 0);
        tally(joint_ends.iter().filter(|ends| ends[0] != NONE).map(|ends| roots[ends[0] as usize]), joint_counts);
    }

    /// How many of an island's bodies are not links.
    #[inline]
    pub(crate) fn free_bodies(&self, root: u32) -> u32 {
        self.sizes[root as usize] - self.links.get(root as usize).unwrap_or(&0)
    }

    /// Whether an island is small, has no link, and has enough pieces that no joint holds to be [rubble](super::rubble).
    #[inline]
    pub(crate) fn may_be_rubble(&self, root: u32) -> bool {
        let size = self.sizes[root as usize];
        (MIN_RUBBLE + self.joints[root as usize]..=SMALL_ISLAND).contains(&size) && self.free_bodies(root) == size
    }

    /// Whether most of an island's bodies have joints, as ragdolls do.
    pub(crate) fn is_mostly_jointed(&self, root: u32) -> bool {
        JOINTED_HEAP_SHARE * self.joints[root as usize] >= self.sizes[root as usize]
    }
}

/// Counts how often each root comes. A run of one root is added at once, since each addition in memory would wait for the last.
#[inline]
pub(super) fn tally(roots: impl Iterator<Item = u32>, counts: &mut [u32]) {
    let (mut last, mut run) = (NONE, 0);
    for root in roots.chain([NONE]) {
        if root != last {
            counts.get_mut(last as usize).into_iter().for_each(|count| *count += run);
            (last, run) = (root, 0);
        }
        run += 1;
    }
}

fn unite(
    executor: &dyn Executor,
    awake: &DenseSet,
    edges: &[impl GraphEdge],
    parents: &[AtomicU32],
    ends: &mut Vec<[u32; 2]>,
) {
    ends.resize(edges.len(), [NONE; 2]);
    for_each(executor, (edges, &mut ends[..]), GRAIN, |_, (block, ends)| {
        let is_alone = block.len() == edges.len();
        for (edge, ends) in block.iter().map(GraphEdge::edge).zip(ends) {
            let (first, dynamic) = (awake.position(edge.bodies[0]), edge.partner == BodyKind::Dynamic);
            let second = if dynamic { awake.position(edge.bodies[1]) } else { NONE };
            let is_idle = !edge.is_solved()
                || edge.extras.contains(RowFlags::HIDDEN)
                || first == NONE
                || dynamic && second == NONE;
            *ends = if is_idle { [NONE; 2] } else { [first, second] };
            if dynamic && !is_idle {
                join(parents, [first, second], is_alone);
            }
        }
    });
}

#[inline(always)]
fn join(parents: &[AtomicU32], mut bodies: [u32; 2], is_alone: bool) {
    loop {
        bodies = [root_of(parents, bodies[0]), root_of(parents, bodies[1])];
        let (early, late) = (bodies[0].min(bodies[1]), bodies[0].max(bodies[1]));
        if is_alone {
            return parents[late as usize].store(early, Relaxed);
        } else if early == late || parents[late as usize].compare_exchange(late, early, Relaxed, Relaxed).is_ok() {
            return;
        }
    }
}

/// It halves the path. It never writes to a root, and any ancestor is as good a parent as another.
#[inline(always)]
fn root_of(parents: &[AtomicU32], mut body: u32) -> u32 {
    loop {
        let parent = parents[body as usize].load(Relaxed);
        let grandparent = parents[parent as usize].load(Relaxed);
        if parent == grandparent {
            return parent;
        }
        parents[body as usize].store(grandparent, Relaxed);
        body = grandparent;
    }
}
