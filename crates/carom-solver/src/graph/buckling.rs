//! Foresees that a tall wall would buckle on the iterative solver's springs.
//!
//! A contact that gives too little to be seen is still a hinge with a spring, and a wall of such hinges is an elastic column. By
//! Greenhill's formula, one of height H falls under its own weight N once N H² passes 7.84 times its bending stiffness. Shear
//! makes it fall sooner, by Haringx's formula. How many times stiffer the springs must be for it to stand counts as an error.

use std::f32::consts::TAU;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{DenseSet, NONE, Placement};
use carom_math::{Real, Vec3, direction, max, min};
use carom_tasks::{Executor, for_each};

use super::accuracy::{Accuracy, Greatest};
use super::islands::Islands;
use crate::mass::Mass;
use crate::step::Step;
use crate::tuning::{
    BEARING_SHARE, BOND_OFFSET, BOND_SOFTENING, FRICTION_FREQUENCY, HYSTERESIS, LEVEL_COSINE, MAX_BUCKLING_SHARE,
    SMALL_ISLAND, TILT_FREQUENCY,
};

const GREENHILL: Real = 7.84;
/// Bodies or manifolds in a block.
const GRAIN: usize = 512;

/// What is known of one body, or of an island at its first body.
#[derive(Debug, Default)]
struct Record {
    /// How far the island reaches above that body, and below it.
    extent: [Greatest; 2],
    /// One over the thickness of its thinnest body.
    fineness: Greatest,
    /// Its bodies that lie level, less the others. A heap has nowhere to fall.
    level_lead: AtomicI32,
    /// Whether it may be near to buckling.
    is_slender: bool,
    /// The greatest [`stiffening`] that one of the body's own contacts needs.
    need: Greatest,
}

impl Record {
    fn height(&self) -> Real {
        self.extent[0].get() + self.extent[1].get()
    }
}

/// Bodies are named here by their index in the list of awake bodies.
#[derive(Debug, Default)]
pub(crate) struct Buckling(Vec<Record>);

impl Buckling {
    /// Whether the island with this first body stands in courses, and is tall enough that it might buckle.
    #[inline]
    pub(crate) fn is_wall(&self, root: u32) -> bool {
        self.0.get(root as usize).is_some_and(|island| island.is_slender)
    }

    /// Raises the errors in the large islands that stand in courses, by the loads of the last step. A small island's tolerance is
    /// fine enough as it is.
    pub(crate) fn foresee(
        &mut self,
        (executor, step): (&dyn Executor, &Step),
        (awake, islands, accuracy): (&DenseSet, &Islands, &mut Accuracy),
        (edges, manifolds): (&[ConstraintEdge], &[Manifold]),
        (masses, placements): (&[Mass], &[Placement]),
    ) {
        let (members, Islands { roots, sizes, .. }) = (awake.members(), islands);
        self.0.clear();
        self.0.reserve(members.len());
        let Some((down, gravity)) = direction(step.settings.gravity) else { return };
        if sizes.iter().all(|&size| size <= SMALL_ISLAND) {
            return;
        }
        self.0.resize_with(members.len(), Record::default);
        let records = &self.0[..];
        for_each(executor, (members, &roots[..]), GRAIN, |_, (own, roots)| {
            // Votes are added up here for as long as they are of one island.
            let (mut voter, mut lead) = (0, 0);
            for (&body, &root) in own.iter().zip(roots).filter(|&(_, &root)| sizes[root as usize] > SMALL_ISLAND) {
                let (root, placement) = (root as usize, &placements[body as usize]);
                if root != voter {
                    records[voter].level_lead.fetch_add(lead, Relaxed);
                    (voter, lead) = (root, 0);
                }
                lead += if placement.rotation.inverse_transform_vector(&down).amax() > LEVEL_COSINE { 1 } else { -1 };
                let depth = down.dot(&placement.offset_from(&placements[members[root] as usize]));
                records[root].extent[usize::from(depth > 0.0)].raise(depth.abs());
                records[root].fineness.raise(1.0 / masses[body as usize].motion.size);
            }
            records[voter].level_lead.fetch_add(lead, Relaxed);
        });

        let squared = |frequency: Real| TAU * frequency * step.tuned_rate * TAU * frequency * step.tuned_rate;
        let firmness = MAX_BUCKLING_SHARE * GREENHILL * squared(TILT_FREQUENCY);
        // Each of two anchors moves about a quarter of the mass.
        let (shear_stiffness, notable) = (0.5 * squared(FRICTION_FREQUENCY) / BOND_SOFTENING, 1.0 / HYSTERESIS);
        let mut any = false;
        for island in self.0.iter_mut().filter(|island| island.level_lead.load(Relaxed) > 0) {
            // A column of cubes as thin as its thinnest body is about the worst that it can hold.
            let (fineness, courses) = (island.fineness.get(), island.height() * island.fineness.get());
            let strain = 2.0 * gravity * courses * fineness;
            island.is_slender =
                stiffening(4.0 * strain * courses * courses / firmness, strain / shear_stiffness) > notable;
            any |= island.is_slender;
        }
        if !any {
            return;
        }
        let records = &self.0[..];
        for_each(executor, (&islands.contact_ends[..], edges, manifolds), GRAIN, |_, (ends, edges, manifolds)| {
            for ((ends, edge), manifold) in
                ends.iter().zip(edges).zip(manifolds).filter(|((ends, _), _)| ends[1] != NONE)
            {
                let (island, bodies) =
                    (&records[roots[ends[0] as usize] as usize], edge.bodies.map(|body| body as usize));
                let [a, b] = bodies.map(|body| &masses[body].motion);
                if island.is_slender
                    && let load = manifold.normal_load.forces.iter().sum::<Real>() * (a.inverse_mass + b.inverse_mass)
                    && load > BEARING_SHARE * gravity
                    && let Some([course, squared]) =
                        bed_of(manifold, bodies.map(|body| &placements[body]), down, min(a.size, b.size))
                {
                    let (strain, height) = (load / course, island.height());
                    let need = stiffening(strain * height * height / (firmness * squared), strain / shear_stiffness);
                    ends.iter().filter(|_| need > notable).for_each(|&end| records[end as usize].need.raise(need));
                }
            }
        });
        for (body, own) in records.iter().enumerate().filter(|(_, own)| own.need.get() > 0.0) {
            accuracy.foresee_error(body, own.need.get());
        }
    }
}

/// The factor s on the springs with which (bending / s) (1 + shear / s) is 1. Each is the load over what that spring alone may bear.
#[inline]
fn stiffening(bending: Real, shear: Real) -> Real {
    0.5 * (bending + (bending * (bending + 4.0 * shear)).sqrt())
}

/// For a level face between two bodies: the height of a course, and the square of half the face's width in the direction in
/// which it would rock.
#[inline]
fn bed_of(manifold: &Manifold, [first, second]: [&Placement; 2], down: Vec3, thickness: Real) -> Option<[Real; 2]> {
    let normal = manifold.world_normal(second);
    if manifold.point_count() < 3 || normal.dot(&down).abs() < LEVEL_COSINE {
        return None;
    }
    // All that follows is in the first body's frame, as the points are.
    let [normal, offset] = [normal, first.offset_from(second)].map(|own| first.rotation.inverse_transform_vector(&own));
    let (points, course) = (&manifold.points[..manifold.point_count()], normal.dot(&offset).abs());
    let width_across = |line: Vec3| {
        let across = normal.cross(&line);
        let each = points.iter().map(|point| across.dot(&point.position));
        let [low, high] = each.fold([Real::MAX, Real::MIN], |[low, high], own| [min(own, low), max(own, high)]);
        (high - low) * (high - low) / (across.norm_squared() + Real::MIN_POSITIVE)
    };
    // Bricks that are laid in a bond brace each other along the wall, which is the way that they are offset. A bond in both
    // directions makes a wall at least two bricks thick.
    let (aside, least) = ((offset - normal * normal.dot(&offset)).abs(), BOND_OFFSET * thickness);
    let squared = if aside.sum() - aside.max() > least {
        max(width_across(offset), 4.0 * thickness * thickness)
    } else if aside.norm() > least {
        width_across(offset)
    } else {
        points[1..].iter().fold(Real::MAX, |least, point| min(width_across(point.position - points[0].position), least))
    };
    Some([max(course, thickness), 0.25 * max(squared, 0.25 * thickness * thickness)])
}
