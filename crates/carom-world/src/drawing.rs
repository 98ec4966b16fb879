//! The world as lines, for a renderer to show over a game.

use carom_core::{Placement, check};
use carom_math::{Aabb, PreciseVec3, Real, Vec3};
use carom_pipeline::{Drawing, LineKind};

use crate::error::Error;
use crate::world::World;

/// The length of each axis of a joint's frame, in metres.
const AXIS_LENGTH: Real = 0.1;

impl World {
    /// The boxes, trees, pairs and contacts of the whole world, as lines and points for a renderer.
    pub fn draw(&self) -> Drawing {
        self.pipeline.inspect(&self.bodies.table).draw()
    }

    /// The outlines of the shapes that reach into a box, and their bodies' joints. A plane, a mesh or a height field is drawn only
    /// about the box, so the cost follows what is there. **The lines are measured from the box's centre**, which keeps their precision.
    ///
    /// # Errors
    /// If a value is not finite, or is out of range.
    pub fn draw_shapes(&self, centre: impl Into<PreciseVec3>, half_extents: impl Into<Vec3>) -> Result<Drawing, Error> {
        let (centre, half) = (check::precise("a region's centre", centre.into())?, half_extents.into());
        half.iter().try_for_each(|&half| check::length("a region's half extent", half).map(drop))?;
        let (mut drawing, bodies) =
            self.pipeline.inspect(&self.bodies.table).draw_shapes(centre, &Aabb::around(Vec3::zeros(), half));
        let seen = |placement: &Placement| -> Vec3 { (placement.precise_position() - centre).cast() };
        let mut add = |from: Option<Vec3>, frame: Placement| {
            from.into_iter().for_each(|from| drawing.add_line(LineKind::Joint, [from, seen(&frame)]));
            for axis in (0..3).map(|axis| frame.rotation * Vec3::ith(axis, AXIS_LENGTH)) {
                drawing.add_line(LineKind::Joint, [seen(&frame), seen(&frame) + axis]);
            }
        };
        let bodies = std::collections::BTreeSet::from_iter(bodies);
        let joints =
            std::collections::BTreeSet::from_iter(bodies.iter().flat_map(|&body| self.solver.acting_joints_of(body)));
        for record in joints.into_iter().map(|joint| &self.joints.records[joint as usize]) {
            for (body, frame) in record.bodies.map(|body| self.body_index(body)).into_iter().zip(&record.frames) {
                // A body with no shape in sight may have its origin anywhere.
                let (own, is_seen) = body.map(|body| (self.bodies.frame(body), bodies.contains(&body)))?;
                add(is_seen.then(|| seen(&own)), own.then_precise(frame));
            }
        }
        for (body, (index, link)) in
            bodies.into_iter().filter_map(|body| Some((body, self.solver.articulations.place_of(body)?)))
        {
            let own = &self.solver.articulations[index];
            let parent = own.tree.mounts()[link].parent.map(|parent| seen(&self.bodies.frame(own.links[parent].body)));
            add(parent, self.bodies.frame(body));
        }
        Ok(drawing)
    }
}
