//! Foresees that a tall wall would buckle on the iterative solver's springs.
//!
//! A contact that gives too little to be seen is still a hinge with a spring, and a wall of such hinges is an elastic column. By
//! Greenhill's formula, one of height H falls under its own weight N once N H² passes 7.84 times its bending stiffness. Shear
//! makes it fall sooner, by Haringx's formula. How many times stiffer the springs must be for it to stand counts as an error.
//!
//! A body's H is that of a chain of [beds](super::bed) through it, so a wall is found whatever else its island holds. In a heap
//! such chains are short.

use std::f32::consts::TAU;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{DenseSet, NONE, Placement};
use carom_math::{Real, direction, min};
use carom_simd::{for_each_chosen, prefetch};
use carom_tasks::{Executor, for_each};

use super::accuracy::{Accuracy, Greatest};
use super::bed::Bed;
use super::islands::{Islands, tally};
use crate::mass::Mass;
use crate::step::Step;
use crate::tuning::{
    BOND_SOFTENING, BRACED_SHARE, HYSTERESIS, MAX_BUCKLING_SHARE, SMALL_ISLAND, TILT_FREQUENCY, WALL_COURSES,
};

const GREENHILL: Real = 7.84;
const UP: usize = 0;
const DOWN: usize = 1;
/// Manifolds in a block.
const GRAIN: usize = 512;

/// What the beds of one body show.
#[derive(Debug)]
struct Record {
    /// A body that lies on it, and one that it lies on, by their own indices. Of several, the least is the same on any thread.
    neighbours: [AtomicU32; 2],
    /// How many more bodies lie between it and each of those, once they have been pointed at the ends of the chain.
    skipped: [u32; 2],
    /// The greatest force on a bed beneath it, in newtons.
    force: Greatest,
    /// The greatest such load, over that at which a wall 1 m high would buckle by bending alone.
    bending: Greatest,
    /// The same for shear alone, which height does not change.
    shear: Greatest,
    /// Whether another body leans on it with a point or an edge.
    is_leant_on: AtomicBool,
}

impl Default for Record {
    fn default() -> Self {
        Self {
            neighbours: [NONE.into(), NONE.into()],
            skipped: [0; 2],
            force: Greatest::default(),
            bending: Greatest::default(),
            shear: Greatest::default(),
            is_leant_on: false.into(),
        }
    }
}

impl Record {
    #[inline]
    fn is_in_chain(&self) -> bool {
        self.neighbours.iter().any(|neighbour| neighbour.load(Relaxed) != NONE)
    }
}

/// Bodies are named here by their index in the list of awake bodies, unless it says otherwise.
#[derive(Debug, Default)]
pub(crate) struct Buckling {
    records: Vec<Record>,
    /// At each island's first body, how many of its bodies are in chains.
    laid: Vec<u32>,
    /// There too, whether a part of it is near to buckling. It is empty if none is.
    has_wall: Vec<bool>,
    /// The bodies that are.
    pub(crate) in_walls: Vec<u32>,
}

impl Buckling {
    /// Whether the island with this first body has a part that might buckle.
    #[inline]
    pub(crate) fn has_wall(&self, root: u32) -> bool {
        self.has_wall.get(root as usize) == Some(&true)
    }

    /// Raises the errors in the walls of large islands, by the loads of the last step. A small island's tolerance is fine enough
    /// as it is.
    pub(crate) fn foresee(
        &mut self,
        (executor, step): (&dyn Executor, &Step),
        (awake, islands, accuracy): (&DenseSet, &Islands, &mut Accuracy),
        contacts: (&[ConstraintEdge], &[Manifold]),
        (masses, placements): (&[Mass], &[Placement]),
    ) {
        let members = awake.members();
        self.records.clear();
        self.laid.clear();
        self.has_wall.clear();
        self.in_walls.clear();
        self.records.reserve(members.len());
        self.laid.reserve(members.len());
        self.has_wall.reserve(members.len());
        self.in_walls.reserve(members.len());
        let Some((down, _)) = direction(step.settings.gravity) else { return };
        if islands.sizes.iter().all(|&size| size <= SMALL_ISLAND) {
            return;
        }
        self.records.resize_with(members.len(), Record::default);
        self.find_beds((executor, step), islands, contacts, (masses, placements));
        self.unlink_braced(executor, (awake, islands), contacts);
        self.laid.resize(members.len(), 0);
        tally(
            islands.roots.iter().zip(&self.records).filter(|(_, own)| own.is_in_chain()).map(|(&root, _)| root),
            &mut self.laid,
        );
        for (place, (&body, &root)) in members.iter().zip(&islands.roots).enumerate() {
            if !self.records[place].is_in_chain() {
                continue;
            }
            let ((top, above), (foot, below)) =
                (self.end_of_chain(awake, body, UP), self.end_of_chain(awake, body, DOWN));
            let (is_tall, root) = (above + below + 1 >= WALL_COURSES, root as usize);
            if is_tall {
                accuracy.note_laid(place);
            }
            let (own, height) =
                (&self.records[place], down.dot(&placements[foot as usize].offset_from(&placements[top as usize])));
            let need = needed_stiffening(own.bending.get() * height * height, own.shear.get());
            // A short chain may be a post under a roof, but in a heap it is chance.
            if need * HYSTERESIS > 1.0 && (is_tall || 2 * self.laid[root] > islands.sizes[root]) {
                accuracy.foresee_error(place, need);
                self.in_walls.push(place as u32);
                self.has_wall.resize(members.len(), false);
                self.has_wall[root] = true;
            }
        }
    }

    fn find_beds(
        &self,
        (executor, step): (&dyn Executor, &Step),
        islands: &Islands,
        (edges, manifolds): (&[ConstraintEdge], &[Manifold]),
        (masses, placements): (&[Mass], &[Placement]),
    ) {
        let gravity = step.settings.gravity;
        let rate = TAU * TILT_FREQUENCY * step.tuned_rate;
        let firmness = MAX_BUCKLING_SHARE * GREENHILL * rate * rate;
        for_each(executor, (&islands.contact_ends[..], edges, manifolds), GRAIN, |_, (ends, edges, manifolds)| {
            let is_face = |index: usize| (ends[index][1] != NONE) & (edges[index].points >= 3);
            let fetch = |index: usize| {
                prefetch(&manifolds[index].surface);
                prefetch(&manifolds[index].normal_load);
            };
            for_each_chosen(ends.len(), is_face, fetch, |index| {
                let ([first, second], edge, manifold) = (ends[index], &edges[index], &manifolds[index]);
                if islands.sizes[islands.roots[first as usize] as usize] <= SMALL_ISLAND {
                    return;
                }
                let [a, b] = edge.bodies.map(|body| &masses[body as usize].motion);
                if let Some(bed) =
                    Bed::of(manifold, edge.bodies.map(|body| &placements[body as usize]), gravity, min(a.size, b.size))
                {
                    let force = manifold.normal_load.forces.iter().sum::<Real>();
                    let load = force * (a.inverse_mass + b.inverse_mass);
                    // Each of two anchors moves about a quarter of the mass.
                    let give = 2.0 * step.stretch_per_acceleration * if bed.is_bond { BOND_SOFTENING } else { 1.0 };
                    let [upper, lower] = [bed.upper, 1 - bed.upper]
                        .map(|side| (&self.records[[first, second][side] as usize], edge.bodies[side]));
                    for (neighbour, body) in [(&lower.0.neighbours[UP], upper.1), (&upper.0.neighbours[DOWN], lower.1)]
                    {
                        if body < neighbour.load(Relaxed) {
                            neighbour.fetch_min(body, Relaxed);
                        }
                    }
                    upper.0.force.raise(force);
                    upper.0.bending.raise(load / (bed.course * firmness * bed.half_width_squared));
                    upper.0.shear.raise(load * give / bed.course);
                }
            });
        });
    }

    /// Ends the chains at each body that is leant on, as all are in a heap, unless it lies between two that are not. A ladder
    /// against a wall braces nothing.
    fn unlink_braced(
        &self,
        executor: &dyn Executor,
        (awake, islands): (&DenseSet, &Islands),
        (edges, manifolds): (&[ConstraintEdge], &[Manifold]),
    ) {
        for_each(executor, (&islands.contact_ends[..], edges, manifolds), GRAIN, |_, (ends, edges, manifolds)| {
            let has_bed = |end: u32| self.records.get(end as usize).is_some_and(|own| own.force.get() > 0.0);
            let may_brace = |index: usize| {
                let [first, second] = ends[index];
                (second != NONE) & (edges[index].points < 3) & (has_bed(first) | has_bed(second))
            };
            for_each_chosen(
                ends.len(),
                may_brace,
                |index| prefetch(&manifolds[index].normal_load),
                |index| {
                    let force = manifolds[index].normal_load.forces.iter().sum::<Real>();
                    for own in ends[index].iter().map(|&end| &self.records[end as usize]) {
                        let bed = own.force.get();
                        if bed > 0.0 && force > BRACED_SHARE * bed {
                            own.is_leant_on.store(true, Relaxed);
                        }
                    }
                },
            );
        });
        for_each(executor, &self.records[..], GRAIN, |_, records| {
            for own in records.iter().filter(|own| own.is_leant_on.load(Relaxed)) {
                let is_clear =
                    |body: u32| body != NONE && !self.records[awake.position(body) as usize].is_leant_on.load(Relaxed);
                if !own.neighbours.iter().all(|neighbour| is_clear(neighbour.load(Relaxed))) {
                    own.neighbours.iter().for_each(|neighbour| neighbour.store(NONE, Relaxed));
                }
            }
        });
    }

    /// The last body on the way up or down, and how many beds away it is. Both bodies are named by their own indices. Each
    /// body on the way is pointed at it, so that no chain is walked twice.
    fn end_of_chain(&mut self, awake: &DenseSet, start: u32, way: usize) -> (u32, u32) {
        let (mut end, mut beds) = (start, 0);
        loop {
            let own = &mut self.records[awake.position(end) as usize];
            match *own.neighbours[way].get_mut() {
                NONE => break,
                next => (end, beds) = (next, beds + 1 + own.skipped[way]),
            }
        }
        let (mut body, mut left) = (start, beds);
        while body != end {
            let own = &mut self.records[awake.position(body) as usize];
            body = std::mem::replace(own.neighbours[way].get_mut(), end);
            left -= 1 + std::mem::replace(&mut own.skipped[way], left - 1);
        }
        (end, beds)
    }
}

/// The factor s on the springs with which (bending / s) (1 + shear / s) is 1. Each is the load over what that spring alone may bear.
#[inline]
fn needed_stiffening(bending: Real, shear: Real) -> Real {
    0.5 * (bending + (bending * (bending + 4.0 * shear)).sqrt())
}
