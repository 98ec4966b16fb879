//! What a page needs of a world, besides its bodies' states and its events, and how that changes from step to step.

use std::collections::BTreeSet;

use carom_core::{BodyId, ShapeId};
use carom_filter::PairFlags;
use carom_geometry::Geometry;
use carom_math::{Pose, Real, Vec3};
use carom_world::{BodyRef, World};

use crate::joints::{JointChanges, JointTracker};
use crate::shapes::{DrawnGeometry, DrawnShape, DrawnVisual, Surface};
use crate::tracker::ShapeTracker;

/// The colour of a visual that has none.
const GREY: [Real; 4] = [0.7, 0.7, 0.7, 1.0];

/// What is new since the last step. A shape that has changed is removed and then added.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    pub(crate) surfaces: Vec<Surface>,
    pub(crate) removed: Vec<ShapeId>,
    pub(crate) added: Vec<DrawnShape>,
    pub(crate) visuals: Vec<DrawnVisual>,
    pub(crate) joints: JointChanges,
    /// In m/s². The first step of a world always has it.
    pub(crate) gravity: Option<[Real; 3]>,
    /// The bodies that are first seen to have a contact whose force is not reported in every step.
    pub(crate) unreported: Vec<BodyId>,
}

impl Changes {
    pub(crate) fn is_empty(&self) -> bool {
        let has_shapes = !(self.removed.is_empty() && self.added.is_empty() && self.visuals.is_empty());
        !has_shapes && self.joints.is_empty() && self.gravity.is_none() && self.unreported.is_empty()
    }

    /// Whether every index is in range, where the run has so many surfaces and joints in all.
    pub(crate) fn is_valid(&self, surfaces: usize, joints: usize) -> bool {
        let mut geometries =
            self.added.iter().map(|own| own.geometry).chain(self.visuals.iter().map(|own| own.geometry));
        let mut numbers = self.joints.removed.iter().chain(self.joints.samples.iter().map(|(number, _)| number));
        self.surfaces.iter().all(Surface::is_valid)
            && !geometries.any(|geometry| matches!(geometry, DrawnGeometry::Mesh(index) if index as usize >= surfaces))
            && numbers.all(|&number| (number as usize) < joints)
    }
}

/// Remembers a world as it last was.
#[derive(Debug, Default)]
pub(crate) struct WorldTracker {
    shapes: ShapeTracker,
    joints: JointTracker,
    gravity: Option<Vec3>,
    unreported: BTreeSet<BodyId>,
    /// The visuals that have been given since the last step, with their surfaces.
    next: Changes,
}

impl WorldTracker {
    pub(crate) fn add_visual(&mut self, body: BodyId, pose: Pose, geometry: &Geometry, colour: Option<[Real; 4]>) {
        let [red, green, blue, opacity] = colour.unwrap_or(GREY);
        if opacity > 0.0 {
            let geometry = self.shapes.drawn_geometry(geometry, &mut self.next.surfaces);
            let (position, rotation) = (pose.translation.vector.into(), pose.rotation.coords.into());
            self.next.visuals.push(DrawnVisual { body, position, rotation, geometry, colour: [red, green, blue] });
        }
    }

    /// The changes since the last call.
    pub(crate) fn update(&mut self, world: &World) -> Changes {
        let mut changes = std::mem::take(&mut self.next);
        self.shapes.update(world, &mut changes.surfaces, (&mut changes.removed, &mut changes.added));
        changes.joints = self.joints.update(world);
        changes.gravity = (self.gravity.replace(world.gravity()) != self.gravity).then(|| world.gravity().into());
        for body in world.moved_bodies() {
            self.find_unreported(world, body, &mut changes.unreported);
        }
        changes
    }

    fn find_unreported(&mut self, world: &World, body: BodyRef<'_>, found: &mut Vec<BodyId>) {
        const FORCES: PairFlags = PairFlags::NOTIFY_TOUCH_PERSISTS.union(PairFlags::NOTIFY_CONTACT_POINTS);
        for contact in body.contacts() {
            let (bodies, [first, second]) =
                (contact.bodies().map(|tag| tag.id()), contact.shapes().map(|tag| tag.id()));
            let is_known = bodies.iter().all(|id| self.unreported.contains(id));
            if !is_known && world.explain(first, second).is_ok_and(|why| !why.flags().contains(FORCES)) {
                found.extend(bodies.into_iter().filter(|&id| self.unreported.insert(id)));
            }
        }
    }
}
