//! Foresees that a tall wall would buckle on the iterative solver's springs.
//!
//! A contact that gives too little to be seen is still a hinge with a spring, and a wall of such hinges is an elastic column. By
//! Greenhill's formula, one of height H falls under its own weight N once N H² passes 7.84 times its bending stiffness. Shear
//! makes it fall sooner, by Haringx's formula. How many times stiffer the springs must be for it to stand counts as an error.
//!
//! A *bed* is a face on which one dynamic body lies flat on another. A body's H is that of a chain of beds through it, so a
//! wall is found whatever else its island holds. In a heap such chains are short.

use std::f32::consts::TAU;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use carom_core::manifold::{ConstraintEdge, Manifold, Point};
use carom_core::{DenseSet, NONE, Placement};
use carom_math::{Real, Vec3, direction, max, min};
use carom_tasks::{Executor, for_each};

use super::accuracy::{Accuracy, Greatest};
use super::islands::Islands;
use crate::mass::Mass;
use crate::step::Step;
use crate::tuning::{
    BED_COSINE, BED_GAP, BOND_OFFSET, BOND_SOFTENING, BRACED_SHARE, HYSTERESIS, MAX_BUCKLING_SHARE, SMALL_ISLAND,
    TILT_FREQUENCY, WALL_COURSES,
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
}

impl Default for Record {
    fn default() -> Self {
        Self {
            neighbours: [NONE.into(), NONE.into()],
            skipped: [0; 2],
            force: Greatest::default(),
            bending: Greatest::default(),
            shear: Greatest::default(),
        }
    }
}

/// Bodies are named here by their index in the list of awake bodies, unless it says otherwise.
#[derive(Debug, Default)]
pub(crate) struct Buckling {
    records: Vec<Record>,
    /// At each island's first body, the most courses in a part of it that is near to buckling. It is empty if none is.
    courses: Vec<u32>,
    /// The bodies that are near to buckling, in chains too long to be chance.
    pub(crate) in_walls: Vec<u32>,
}

impl Buckling {
    /// Whether the island with this first body has a part that might buckle. A short chain in a heap is braced by the rest.
    #[inline]
    pub(crate) fn has_wall(&self, root: u32, is_heap: bool) -> bool {
        self.courses.get(root as usize).is_some_and(|&courses| courses >= if is_heap { WALL_COURSES } else { 1 })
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
        self.courses.clear();
        self.in_walls.clear();
        self.records.reserve(members.len());
        self.courses.reserve(members.len());
        self.in_walls.reserve(members.len());
        let Some((down, _)) = direction(step.settings.gravity) else { return };
        if islands.sizes.iter().all(|&size| size <= SMALL_ISLAND) {
            return;
        }
        self.records.resize_with(members.len(), Record::default);
        self.find_beds((executor, step), islands, contacts, (masses, placements));
        self.unlink_braced(executor, islands, contacts);
        for (place, &body) in members.iter().enumerate() {
            let (bending, shear) = (self.records[place].bending.get(), self.records[place].shear.get());
            if self.records[place].neighbours.iter().all(|neighbour| neighbour.load(Relaxed) == NONE) {
                continue;
            }
            let ((top, above), (foot, below)) =
                (self.end_of_chain(awake, body, UP), self.end_of_chain(awake, body, DOWN));
            let (courses, height) =
                (above + below + 1, down.dot(&placements[foot as usize].offset_from(&placements[top as usize])));
            if courses >= WALL_COURSES {
                accuracy.note_laid(place);
            }
            let need = needed_stiffening(bending * height * height, shear);
            if need * HYSTERESIS > 1.0 {
                accuracy.foresee_error(place, need);
                self.in_walls.extend((courses >= WALL_COURSES).then_some(place as u32));
                self.courses.resize(members.len(), 0);
                let most = &mut self.courses[islands.roots[place] as usize];
                *most = courses.max(*most);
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
            for ((&[first, second], edge), manifold) in ends.iter().zip(edges).zip(manifolds) {
                if second == NONE
                    || edge.points < 3
                    || islands.sizes[islands.roots[first as usize] as usize] <= SMALL_ISLAND
                {
                    continue;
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
            }
        });
    }

    /// Ends the chains at each body that another leans on hard with a point or an edge, as all do in a heap.
    fn unlink_braced(
        &self,
        executor: &dyn Executor,
        islands: &Islands,
        (edges, manifolds): (&[ConstraintEdge], &[Manifold]),
    ) {
        for_each(executor, (&islands.contact_ends[..], edges, manifolds), GRAIN, |_, (ends, edges, manifolds)| {
            for ((ends, _), manifold) in
                ends.iter().zip(edges).zip(manifolds).filter(|((ends, edge), _)| ends[1] != NONE && edge.points < 3)
            {
                for own in ends.map(|end| &self.records[end as usize]) {
                    let bed = own.force.get();
                    if bed > 0.0 && manifold.normal_load.forces.iter().sum::<Real>() > BRACED_SHARE * bed {
                        own.neighbours.iter().for_each(|neighbour| neighbour.store(NONE, Relaxed));
                    }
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

struct Bed {
    /// Which of its bodies lies on the other.
    upper: usize,
    /// The height of a course.
    course: Real,
    /// In the direction in which it would rock.
    half_width_squared: Real,
    is_bond: bool,
}

impl Bed {
    #[inline]
    fn of(manifold: &Manifold, [first, second]: [&Placement; 2], gravity: Vec3, thickness: Real) -> Option<Self> {
        let normal = manifold.world_normal(second);
        if normal.dot(&gravity).abs() < BED_COSINE * gravity.norm() {
            return None;
        }
        // Each bed goes down by a measure that all share, so no chain of them can close on itself.
        let [own, other] = [first, second].map(|placement| placement.position.cast::<f64>().dot(&gravity.cast()));
        if own == other || own.is_nan() || other.is_nan() {
            return None;
        }
        // All that follows is in the first body's frame, as the points are.
        let axes = first.rotation.to_rotation_matrix().into_inner();
        let (normal, offset) = (axes.tr_mul(&normal), axes.tr_mul(&first.offset_from(second)));
        let (points, course) = (&manifold.points[..manifold.point_count()], normal.dot(&offset));
        let gap = |point: &&Point| normal.dot(&point.position) + course - point.rest_height;
        if points.iter().filter(|point| gap(point) < BED_GAP * thickness).count() < 3 {
            return None;
        }
        let width_across = |line: Vec3| {
            let across = normal.cross(&line);
            let each = points.iter().map(|point| across.dot(&point.position));
            let [low, high] = each.fold([Real::MAX, Real::MIN], |[low, high], own| [min(own, low), max(own, high)]);
            (high - low) * (high - low) / (across.norm_squared() + Real::MIN_POSITIVE)
        };
        // Bricks that are laid in a bond brace each other along the wall, which is the way that they are offset. A bond in both
        // directions makes a wall at least two bricks thick.
        let aside = (offset - normal * course).abs();
        let is_bond = aside.norm() > BOND_OFFSET * thickness;
        let squared = if aside.sum() - aside.max() > BOND_OFFSET * thickness {
            max(width_across(offset), 4.0 * thickness * thickness)
        } else if is_bond {
            width_across(offset)
        } else {
            points[1..]
                .iter()
                .fold(Real::MAX, |least, point| min(width_across(point.position - points[0].position), least))
        };
        Some(Self {
            upper: usize::from(other < own),
            course: max(course.abs(), thickness),
            half_width_squared: 0.25 * max(squared, 0.25 * thickness * thickness),
            is_bond,
        })
    }
}
