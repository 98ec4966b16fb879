//! Finds the contacts that lie under a floor or behind a wall, so that shapes which are flush make one smooth surface.
//!
//! A body that has sunk a little into one tile meets the edge of the next, at a slant. But while the first tile's contact keeps
//! the body above its plane, nothing under that plane can be in its way. Such a contact is *hidden*, and is not solved.
//! That holds only near the first tile, so a face that reaches on over the next keeps its contact, with the normal of that plane.

use arrayvec::ArrayVec;
use carom_core::manifold::{Manifold, RowFlags};
use carom_core::{BodyKind, NONE, Placement};
use carom_geometry::Form;
use carom_math::{Frame, Real, Vec3, max, pose};
use carom_tasks::{Collector, Executor, reserve_total};

use crate::colliders::Scene;
use crate::pairs::{ContactStore, Pair};
use crate::tolerances::{FLUSH_COSINE, HIDDEN_RISE, MIN_RISE, SAME_MANIFOLD_COSINE, SPANNING_COSINE, SPANNING_REACH};

/// The most planes of one shape that can hide its other contacts.
const MAX_PLANES: usize = 8;
/// The most contacts of one shape that are searched for another tile of a plane.
const MAX_TILES: usize = 16;
/// The triangles of one mesh know their neighbours, so only a shape that meets several others is looked at.
const SEVERAL: u32 = NONE - 1;

/// Manifolds in a block, when those against bodies that are not dynamic are listed.
const GRAIN: usize = 512;

/// A manifold against a body that is not dynamic.
#[derive(Clone, Copy, Debug)]
struct Footing {
    position: u32,
    colliders: [u32; 2],
    was_hidden: bool,
}

/// Scratch memory.
#[derive(Debug, Default)]
pub(crate) struct SeamFinder {
    /// By collider, the shape of a body that is not dynamic with which it has manifolds, or [`SEVERAL`]. It is all `NONE`
    /// between steps.
    partners: Vec<u32>,
    collector: Collector<Footing>,
    footings: Vec<Footing>,
    /// For the colliders that have several: the first collider, a rank that puts wide contacts first, and the position.
    sorted: Vec<(u32, (u8, u64, u32), u32)>,
}

/// A manifold as a plane in the world, on the second shape.
#[derive(Clone, Copy)]
struct Plane {
    position: usize,
    normal: Vec3,
    /// From the first body's origin.
    point: Vec3,
    /// How far the first shape is from that point, beyond the rest distance.
    gap: Real,
}

impl SeamFinder {
    /// Hides, shows or turns each active manifold that is against a body that is not dynamic.
    pub(crate) fn run(&mut self, executor: &dyn Executor, contacts: &mut ContactStore, scene: Scene<'_>) {
        let (Self { partners, collector, footings, sorted }, active) = (self, contacts.active());
        reserve_total(partners, scene.colliders.records.capacity());
        partners.resize(scene.colliders.records.len(), NONE);
        sorted.clear();
        collector.reserve(executor, active);
        reserve_total(footings, active);
        reserve_total(sorted, active);
        collector.collect_range(executor, active, GRAIN, footings, |block, footings| {
            let edges = block.clone().zip(&contacts.edges[block]);
            let fixed =
                edges.filter(|(_, edge)| edge.partner != BodyKind::Dynamic && edge.extras.contains(RowFlags::FORESEEN));
            footings.extend(fixed.map(|(position, edge)| Footing {
                position: position as u32,
                colliders: contacts.caches[position].colliders,
                was_hidden: edge.extras.contains(RowFlags::HIDDEN),
            }));
        });
        for &Footing { position, colliders: [first, second], was_hidden } in &*footings {
            if was_hidden {
                contacts.edges[position as usize].extras.remove(RowFlags::HIDDEN);
            }
            let partner = &mut partners[first as usize];
            *partner = if *partner == NONE || *partner == second { second } else { SEVERAL };
        }
        let shared = footings.iter().filter(|own| partners[own.colliders[0] as usize] == SEVERAL);
        sorted.extend(shared.map(|&Footing { position, colliders, .. }| {
            let edge = &contacts.edges[position as usize];
            (colliders[0], (!edge.points, Pair::key(colliders), edge.serial), position)
        }));
        footings.iter().for_each(|own| partners[own.colliders[0] as usize] = NONE);
        sorted.sort_unstable();
        for own in sorted.chunk_by(|a, b| a.0 == b.0) {
            hide_among(own.iter().map(|&(.., position)| position as usize), contacts, scene);
        }
    }
}

/// `positions` are those of one shape's manifolds.
fn hide_among(positions: impl Iterator<Item = usize> + Clone, contacts: &mut ContactStore, scene: Scene<'_>) {
    let is_flush = |a: &Plane, b: &Plane| a.normal.dot(&b.normal) > FLUSH_COSINE;
    let mut planes = ArrayVec::<Plane, MAX_PLANES>::new();
    for plane in positions.clone().map(|position| Plane::of(position, contacts, scene)) {
        if !planes.is_full() && !planes.iter().any(|known| is_flush(known, &plane)) {
            planes.push(plane);
        }
    }
    if planes.len() < 2 {
        return;
    }
    for position in positions.clone() {
        let known = planes.iter().find(|plane| plane.position == position).copied();
        let own = known.unwrap_or_else(|| Plane::of(position, contacts, scene));
        let graze = scene.graze(contacts.caches[own.position].colliders);
        let cover = planes.iter().filter(|other| !is_flush(other, &own)).find(|other| {
            // Across a gap the point may have yet to come down to the shape.
            (own.gap > graze || other.normal.dot(&(own.point - other.point)) < graze) && {
                let rise = own.rise_above(other, contacts, scene);
                // Where each would hide the other, the one that gives the truer plane stays.
                let is_truer =
                    |other: &Plane| max(rise, MIN_RISE * graze) < HIDDEN_RISE * other.rise_above(&own, contacts, scene);
                // Of the tiles in that plane, one beside this shape does not rise above its slant. One ahead does.
                let tiles = positions.clone().take(MAX_TILES).map(|position| Plane::of(position, contacts, scene));
                rise < graze
                    && (is_truer(other) || tiles.filter(|tile| is_flush(tile, other)).any(|tile| is_truer(&tile)))
            }
        });
        let Some(&cover) = cover else { continue };
        if !own.reaches_past(&cover, contacts, scene) {
            contacts.edges[own.position].extras.insert(RowFlags::HIDDEN);
            contacts.manifolds[own.position].clear_loads();
        } else if own.normal.dot(&cover.normal) > SAME_MANIFOLD_COSINE {
            // After a greater turn, its next patch would not continue it.
            own.turn_to(cover.normal, contacts, scene);
            planes.retain(|plane| plane.position != position);
        }
    }
}

impl Plane {
    #[inline]
    fn of(position: usize, contacts: &ContactStore, scene: Scene<'_>) -> Self {
        let (manifold, [first, second]) = (&contacts.manifolds[position], placements(position, contacts, scene));
        let normal = manifold.world_normal(second);
        let (point, gap) = manifold.arm_along(normal, 0, first, second);
        let rest_distance = scene.rest_distance(contacts.caches[position].colliders);
        Self { position, normal, point: point - normal * (gap + rest_distance), gap }
    }

    /// Whether its points go on across the seam with another's plane, as those of a tilted plank that spans it do.
    fn reaches_past(&self, other: &Self, contacts: &ContactStore, scene: Scene<'_>) -> bool {
        let (manifold, cosine) = (&contacts.manifolds[self.position], self.normal.dot(&other.normal));
        let [first, _] = placements(self.position, contacts, scene);
        let across = first.rotation.inverse_transform_vector(&(self.normal - other.normal * cosine));
        let size = scene.record(contacts.caches[self.position].colliders[0]).shape.inner_radius;
        let mut offsets =
            manifold.points[..manifold.point_count()].iter().map(|own| own.position - manifold.points[0].position);
        cosine > SPANNING_COSINE && offsets.any(|own| own.dot(&across).abs() > SPANNING_REACH * size * across.norm())
    }

    /// Gives its manifold another normal, along which the points have the same gaps.
    fn turn_to(&self, normal: Vec3, contacts: &mut ContactStore, scene: Scene<'_>) {
        let [first, second] = placements(self.position, contacts, scene);
        let manifold = &mut contacts.manifolds[self.position];
        let count = manifold.point_count();
        for point in &mut manifold.points[..count] {
            point.rest_height +=
                (normal - self.normal).dot(&(first.rotation * point.position + first.offset_from(second)));
        }
        manifold.surface.normal = second.rotation.inverse_transform_vector(&normal);
    }

    /// How far the solid or the triangles that make this contact rise above another's plane, in metres.
    fn rise_above(&self, other: &Self, contacts: &ContactStore, scene: Scene<'_>) -> Real {
        let (manifold, second): (&Manifold, _) =
            (&contacts.manifolds[self.position], contacts.caches[self.position].colliders[1]);
        let record = scene.record(second);
        let [own, partner] = placements(self.position, contacts, scene);
        let frame = Frame::from(record.world_pose(pose(partner.offset_from(own), partner.rotation)));
        let (up, origin) = (frame.local_vector(other.normal), frame.local_point(other.point));
        match record.collider.geometry.form() {
            Form::Convex(solid) => up.dot(&(solid.support(up).0 - origin)) + solid.rounding(),
            Form::Surface(surface) => {
                // A saved world, or a narrow phase of the user's, may name any triangle.
                let triangles = manifold.triangles[..manifold.point_count()].iter();
                if triangles.clone().any(|&own| own as usize >= surface.triangle_count()) {
                    return Real::MAX;
                }
                let corners = triangles.flat_map(|&own| surface.corners(own));
                corners.fold(Real::MIN, |most, corner| max(up.dot(&(corner - origin)), most))
            }
            _ => Real::MAX,
        }
    }
}

fn placements<'a>(position: usize, contacts: &ContactStore, scene: Scene<'a>) -> [&'a Placement; 2] {
    contacts.edges[position].bodies.map(|body| &scene.bodies.placements[body as usize])
}
