//! Turns bilateral and sliding constraints into joints.

use carom_core::BodyKind;
use carom_math::{Pose, Real, Vec3};
use carom_world::{JointAxis, JointKind};

use super::bodies::{BodyReader, pose_of};
use super::components::ElementKind;
use super::document::{Document, Element};
use super::geometry::BodyFrame;
use super::motion::jointed_state;
use super::names::UniqueNames;
use super::validate::DEFORMABLE;
use crate::error::SceneError;
use crate::model::{AnchorDef, AxisDef, FrameDef, JointDef};

/// Two frames whose quaternions differ by less than this in each part are turned alike.
const SAME_ROTATION: Real = 1e-4;

struct JointReader<'r, 'a, 'f> {
    bodies: &'r mut BodyReader<'a, 'f>,
    names: UniqueNames,
}

pub(super) fn add_all(document: &Document, bodies: &mut BodyReader<'_, '_>) -> Result<(), SceneError> {
    let mut reader = JointReader { bodies, names: UniqueNames::default() };
    document.elements().try_for_each(|element| match element.kind() {
        ElementKind::BilateralConstraint if element.boolean("activate")?.unwrap_or(true) => {
            reader.add_bilateral(element)
        }
        ElementKind::SlidingConstraint => reader.add_sliding(element),
        _ => Ok(()),
    })
}

impl JointReader<'_, '_, '_> {
    /// A ball joint between each two points, or a weld between each two frames.
    fn add_bilateral(&mut self, element: Element<'_>) -> Result<(), SceneError> {
        let states = [jointed_state(element, "object1")?, jointed_state(element, "object2")?];
        let is_rigid = states[0].is_rigid()?;
        if is_rigid != states[1].is_rigid()? {
            return Err(element.invalid("its two objects must have the same template"));
        }
        let [firsts, seconds] = [self.bodies.frames_of(states[0])?, self.bodies.frames_of(states[1])?];
        let indices = element
            .indices("first_point", firsts.len())?
            .into_iter()
            .zip(element.indices("second_point", seconds.len())?);
        self.bodies.count_points(element, indices.len())?;
        let offsets = element.numbers("rest_vector")?;
        let mut offsets =
            offsets.chunks_exact(if is_rigid { 6 } else { 3 }).map(|row| Vec3::from_column_slice(&row[..3]));
        for (first, second) in indices {
            let ends = [firsts[first as usize], seconds[second as usize]];
            let ([a, b], offset) = (ends.map(|end| self.in_world(end)), offsets.next().unwrap_or_default());
            let is_aligned = a.rotation.rotation_to(&b.rotation).imag().amax() < SAME_ROTATION;
            if is_rigid && !is_aligned && !element.is_on("keepOrientationDifference")? {
                return Err(element.unsupported(
                    "it would snap its frames to one rotation; turn them alike, or set `keepOrientationDifference`",
                ));
            }
            // The offset is along the world's axes, so only a body that does not turn can carry it.
            let is_upright = ends.map(|end| {
                let body = &self.bodies.model.bodies[end.body];
                body.kind == BodyKind::Static || !body.locked_axes.is_empty()
            });
            let anchors = match is_upright {
                [true, _] => [a.translation.vector + offset, b.translation.vector],
                [_, is_upright] if is_upright || offset == Vec3::zeros() => {
                    [a.translation.vector, b.translation.vector - offset]
                }
                _ => {
                    return Err(
                        element.unsupported("a `rest_vector` between two bodies that can turn is not supported")
                    );
                }
            };
            let kind = if is_rigid { JointKind::Fixed } else { JointKind::Spherical };
            self.add(element, kind, ends.map(|end| end.body), anchors)?;
        }
        Ok(())
    }

    /// A point of the first object stays on a segment of the second, and the two turn freely.
    fn add_sliding(&mut self, element: Element<'_>) -> Result<(), SceneError> {
        let [points, line] = [jointed_state(element, "object1")?, jointed_state(element, "object2")?];
        let [points, line] = [self.bodies.frames_of(points)?, self.bodies.frames_of(line)?];
        let point = points[element.index("sliding_point", points.len())?];
        let [from, to] = [line[element.index("axis_1", line.len())?], line[element.index("axis_2", line.len())?]];
        if from.body != to.body {
            return Err(element.unsupported(format_args!("the ends of its axis are on two bodies: {DEFORMABLE}")));
        }
        let [start, end, at] = [from, to, point].map(|frame| self.in_world(frame).translation.vector);
        let kind = if start == end { JointKind::Spherical } else { JointKind::SixAxis };
        if let Some(joint) = self.add(element, kind, [from.body, point.body], [start, at])?.filter(|_| start != end) {
            let along = AxisDef { limits: Some([0.0, (end - start).norm()]), ..AxisDef::default() };
            let turns = [JointAxis::Twist, JointAxis::SwingY, JointAxis::SwingZ].map(|axis| (axis, AxisDef::default()));
            joint.axes = [(JointAxis::X, along)].into_iter().chain(turns).collect();
            joint.frame = Some(FrameDef::Axis((end - start).into()));
        }
        Ok(())
    }

    fn in_world(&self, frame: BodyFrame) -> Pose {
        pose_of(&self.bodies.model.bodies[frame.body]) * frame.pose
    }

    /// Adds a joint, unless it could move nothing.
    fn add(
        &mut self,
        element: Element<'_>,
        kind: JointKind,
        bodies: [usize; 2],
        anchors: [Vec3; 2],
    ) -> Result<Option<&mut JointDef>, SceneError> {
        self.bodies.count_objects(element, 1)?;
        let model = &mut *self.bodies.model;
        if bodies[0] == bodies[1] || bodies.iter().all(|&body| model.bodies[body].kind != BodyKind::Dynamic) {
            return Ok(None);
        }
        model.joints.push(JointDef {
            line: element.line(),
            name: Some(self.names.take(element.name())),
            kind,
            bodies: bodies.map(|body| model.bodies[body].name.clone().into()),
            anchor: Some(AnchorDef::Separate(anchors.map(|anchor| anchor.cast::<f64>().into()))),
            frame: None,
            axes: Vec::new(),
            cone: None,
            break_force: None,
            break_torque: None,
            collide: true,
            user_data: 0,
        });
        Ok(model.joints.last_mut())
    }
}
