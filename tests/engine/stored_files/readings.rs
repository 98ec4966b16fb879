//! What every getter gives, as lines of text.
//!
//! The release that wrote a stored file ran these functions on it, and the lines are in `tests/stored/readings`. So
//! they use only what users can call, and take no step. A getter that is added later needs a test of its own.

use carom::events::{ContactPoint, ContactReport, FrictionAnchor, Header, RecordedStep};
use carom::prelude::*;
use carom::scene::{Naming, Run};
use carom::{BodyRef, Contact, Events, JointRef, ShapeRef, Tag};

pub(crate) const AXES: [JointAxis; 6] =
    [JointAxis::X, JointAxis::Y, JointAxis::Z, JointAxis::Twist, JointAxis::SwingY, JointAxis::SwingZ];

/// Appends a line with a subject, and then each value after its label.
macro_rules! note {
    ($lines:expr, $subject:expr; $($label:ident: $value:expr),* $(,)?) => {
        $lines.push(format!(concat!("{}:", $(" ", stringify!($label), "={:?}"),*), $subject, $($value),*))
    };
}

fn xyz(vector: Vec3) -> [Real; 3] {
    vector.into()
}

fn points(points: &[Vec3]) -> Vec<[Real; 3]> {
    points.iter().copied().map(xyz).collect()
}

/// A hull's vertices are in no promised order.
fn corners(hull: &ConvexHull) -> Vec<[Real; 3]> {
    let mut corners = points(hull.vertices());
    corners.sort_by(|a, b| a.partial_cmp(b).unwrap());
    corners
}

fn pose(pose: Pose) -> ([Real; 3], [Real; 4]) {
    (pose.translation.vector.into(), pose.rotation.coords.into())
}

fn tag<H: Copy>(tag: Tag<H>) -> (H, u64) {
    (tag.id(), tag.user_data())
}

pub(crate) fn of_world(world: &World) -> Vec<String> {
    let mut lines = Vec::new();
    note!(lines, "world"; gravity: xyz(world.gravity()), substeps: world.substeps(), ccd_passes: world.ccd_passes(),
        bodies: world.body_count(), default_material: world.default_material());
    let shapes = Vec::from_iter(world.bodies().flat_map(|body| body.shapes()).map(|id| world.shape(id).unwrap()));
    materials(&mut lines, world);
    world.bodies().for_each(|one| body(&mut lines, world, one));
    shapes.iter().for_each(|&one| shape(&mut lines, one));
    world.joints().for_each(|one| joint(&mut lines, one));
    pairs(&mut lines, world, &shapes);
    next_handles(&mut lines, world);
    lines
}

fn materials(lines: &mut Vec<String>, world: &World) {
    // Every world numbers its materials alike, so a scratch one supplies the handles.
    let mut scratch = World::new();
    let ids = std::iter::successors(Some(world.default_material()), |_| scratch.add_material(Material::new()).ok());
    for (id, material) in ids.map_while(|id| Some((id, world.material(id).ok()?))) {
        note!(lines, id; friction: [material.get_static_friction(), material.get_dynamic_friction()],
            rolling_resistance: material.get_rolling_resistance(), restitution: material.get_restitution(),
            stiffness: material.get_stiffness(), damping: material.get_damping(),
            combine: [material.get_friction_combine(), material.get_restitution_combine()],
            flags: material.get_flags().bits(), response: material.get_response());
    }
}

fn body(lines: &mut Vec<String>, world: &World, body: BodyRef<'_>) {
    let id = body.id();
    note!(lines, id; kind: body.kind(), user_data: body.user_data(), sleeping: body.is_sleeping(),
        set_aside: body.is_set_aside(), ccd: body.has_ccd(), force_threshold: body.force_threshold(),
        damping: [body.linear_damping(), body.angular_damping()], gravity_scale: body.gravity_scale(),
        locked_axes: body.locked_axes().bits(), shapes: Vec::from_iter(body.shapes()),
        joints: std::collections::BTreeSet::from_iter(body.joints()));
    note!(lines, id; pose: pose(body.pose()), centre_of_mass: xyz(body.centre_of_mass()),
        velocity: [body.linear_velocity(), body.angular_velocity()].map(xyz),
        velocity_at_origin: xyz(body.velocity_at(body.position())), contact_force: xyz(body.contact_force()));
    assert_eq!((body.position(), body.rotation()), (body.pose().translation.vector, body.pose().rotation));
    assert_eq!((body.state().pose(), body.state().is_sleeping()), (body.pose(), body.is_sleeping()));

    if let Some(mass) = body.mass_properties() {
        // What a new shape does to the mass shows whether that was given or comes from the densities.
        let mut edited = world.clone();
        edited.body_mut(id).unwrap().add_shape(Shape::sphere(0.25).position([1.0, 0.0, 0.0])).unwrap();
        let grown = edited.body(id).unwrap().mass_properties().unwrap();
        note!(lines, id; mass: body.mass(), centre: xyz(mass.centre()), inertia: mass.inertia().as_slice(),
            with_another_shape: (grown.mass(), xyz(grown.centre())));
    }
    if body.is_sleeping() {
        let mut edited = world.clone();
        edited.body_mut(id).unwrap().wake();
        let woken = world.bodies().zip(edited.bodies()).filter(|(old, new)| old.is_sleeping() != new.is_sleeping());
        note!(lines, id; wakes_with: Vec::from_iter(woken.map(|(body, _)| body.id())));
    }
    let mut contacts = Vec::from_iter(body.contacts().filter(|contact| contact.bodies()[1].id() < id));
    contacts.sort_by_key(|contact| contact.shapes().map(|shape| shape.id()));
    contacts.into_iter().for_each(|one| contact(lines, one));
}

fn contact(lines: &mut Vec<String>, contact: Contact<'_>) {
    note!(lines, "contact"; bodies: contact.bodies().map(tag), shapes: contact.shapes().map(tag),
        force: xyz(contact.force()), rolling_torque: xyz(contact.rolling_torque()));
    for response in contact.responses() {
        note!(lines, "  response"; friction: [response.static_friction, response.dynamic_friction],
            rolling_resistance: response.rolling_resistance, restitution: response.restitution,
            stiffness: response.stiffness, damping: response.damping, flags: response.flags.bits(),
            stick: response.stick);
    }
    contact.points().for_each(|one| point(lines, one));
    contact.anchors().for_each(|one| anchor(lines, one));
}

fn point(lines: &mut Vec<String>, point: ContactPoint) {
    note!(lines, "  point"; position: xyz(point.position()), normal: xyz(point.normal()),
        separation: point.separation(), impulse: xyz(point.impulse()), triangles: point.triangles(),
        materials: point.materials());
}

fn anchor(lines: &mut Vec<String>, anchor: FrictionAnchor) {
    note!(lines, "  anchor"; position: xyz(anchor.position()), impulse: xyz(anchor.impulse()));
}

fn shape(lines: &mut Vec<String>, shape: ShapeRef<'_>) {
    let id = shape.id();
    note!(lines, id; body: shape.body(), user_data: shape.user_data(), material: shape.material(),
        density: shape.density(), offsets: [shape.contact_offset(), shape.rest_offset()], trigger: shape.is_trigger(),
        filter_data: shape.filter_data().words(), local_pose: pose(shape.local_pose()), pose: pose(shape.pose()));
    let materials = |count: usize| Vec::from_iter((0..count as u32).map(|triangle| shape.triangle_material(triangle)));
    match shape.geometry() {
        Geometry::Sphere { radius, .. } => note!(lines, id; sphere: radius),
        Geometry::Cuboid { half_extents, .. } => note!(lines, id; cuboid: xyz(*half_extents)),
        Geometry::Capsule { radius, half_height, .. } => note!(lines, id; capsule: [radius, half_height]),
        Geometry::Cylinder { radius, half_height, .. } => note!(lines, id; cylinder: [radius, half_height]),
        Geometry::Plane { normal, .. } => note!(lines, id; plane: xyz(*normal)),
        Geometry::Hull(hull) => note!(lines, id; hull: corners(hull), faces: hull.face_count()),
        Geometry::Mesh(mesh) => note!(lines, id; mesh: points(mesh.vertices()), triangles: mesh.triangles(),
            materials: materials(mesh.triangles().len())),
        Geometry::SolidMesh(solid) => note!(lines, id; solid_mesh: points(solid.mesh().vertices()),
            triangles: solid.mesh().triangles(), pieces: Vec::from_iter(solid.pieces().iter().map(corners))),
        Geometry::HeightField(field) => note!(lines, id; height_field: field.heights(), columns: field.columns(),
            spacing: field.spacing(),
            materials: materials(2 * (field.columns() - 1) * (field.heights().len() / field.columns() - 1))),
        other => note!(lines, id; other: other),
    }
}

fn joint(lines: &mut Vec<String>, joint: JointRef<'_>) {
    let id = joint.id();
    note!(lines, id; kind: joint.kind(), bodies: joint.bodies(), user_data: joint.user_data(), cone: joint.cone(),
        break_thresholds: joint.break_thresholds(), collides: joint.collides(), frames: joint.frames().map(pose));
    note!(lines, id; force: xyz(joint.force()), torque: xyz(joint.torque()), position: joint.position(),
        velocity: joint.velocity(), motor_force: joint.motor_force());
    note!(lines, id; has_freedoms: AXES.map(|axis| joint.freedom(axis).is_some()),
        positions: AXES.map(|axis| joint.position_along(axis)), velocities: AXES.map(|axis| joint.velocity_along(axis)),
        motor_forces: AXES.map(|axis| joint.motor_force_along(axis)));
}

/// The verdict on each pair of shapes that touch or are close.
fn pairs(lines: &mut Vec<String>, world: &World, shapes: &[ShapeRef<'_>]) {
    for (count, first) in shapes.iter().enumerate() {
        for second in &shapes[..count] {
            let pair = world.explain(first.id(), second.id()).unwrap();
            if pair.is_touching() || (first.pose().translation.vector - second.pose().translation.vector).norm() < 0.9 {
                note!(lines, "pair"; shapes: [first.id(), second.id()], decider: pair.decider(), kept: pair.is_kept(),
                    collides: pair.collides(), reports: pair.reports().bits(), touching: pair.is_touching());
            }
        }
    }
}

/// The handles that come next, which show which indices are free and how often each has been used.
fn next_handles(lines: &mut Vec<String>, world: &World) {
    let mut world = world.clone();
    let bodies = [(); 4].map(|()| world.add_body(Body::dynamic().shape(Shape::sphere(0.1))).unwrap());
    let joints = [1, 2, 3].map(|other| world.add_joint(Joint::fixed(bodies[0], bodies[other])).unwrap());
    note!(lines, "next"; bodies: bodies, shapes: bodies.map(|id| world.body(id).unwrap().shapes().next()),
        joints: joints);
}

/// What a run has beside its world.
pub(crate) fn of_script(run: &Run) -> Vec<String> {
    let (mut lines, pipeline) = (of_header(&run.recording_header()), run.pipeline());
    note!(lines, "run"; timestep: run.timestep(), planned: run.steps_planned(), done: run.steps_done());
    note!(lines, "pipeline"; broad_phase: pipeline.broad_phase(), narrow_phase: pipeline.narrow_phase(),
        depth: pipeline.depth(), region: pipeline.region().map(|region| [region.low, region.high].map(xyz)),
        intersection: pipeline.intersection(), distances: [pipeline.alarm_distance(), pipeline.contact_distance()],
        continuous: pipeline.is_continuous(), response: pipeline.response(), groups: pipeline.has_group_manager(),
        verbose: pipeline.is_verbose(), draws: pipeline.draws());
    for id in run.world().joints().map(|joint| joint.id()) {
        note!(lines, id; name: run.joint_name(id), found: run.joint(&run.joint_name(id)));
    }
    let shapes = Vec::from_iter(run.world().bodies().flat_map(|body| body.shapes()));
    for &id in &shapes {
        let body = run.world().shape(id).unwrap().body();
        note!(lines, id; found: (run.shape(&run.shape_name(id)), run.body(&run.body_name(body))),
            rule_lines: Vec::from_iter(shapes.iter().map(|&other| run.rule_line(id, other).unwrap_or(0))));
    }
    lines
}

fn of_header(header: &Header) -> Vec<String> {
    let mut lines = Vec::new();
    note!(lines, "header"; timestep: header.timestep());
    header.bodies().for_each(|(id, name)| note!(lines, id; name: name, by_handle: header.body_name(id)));
    header.shapes().for_each(|(id, name)| note!(lines, id; name: name, by_handle: header.shape_name(id)));
    lines
}

pub(crate) fn of_recording(header: &Header, steps: &[RecordedStep]) -> Vec<String> {
    let mut lines = of_header(header);
    for step in steps {
        let ended_joints = step.events().joints().iter().map(|event| header.joint_name(event.joint().id()));
        note!(lines, "step"; number: step.number(), removed: step.removed(), events: step.events().count(),
            attachment_lengths: Vec::from_iter(step.attachments().map(<[u8]>::len)),
            ended_joints: Vec::from_iter(ended_joints));
        for state in step.changed() {
            note!(lines, state.id(); pose: pose(state.pose()), sleeping: state.is_sleeping(),
                velocity: [state.linear_velocity(), state.angular_velocity()].map(xyz));
        }
        lines.extend(of_events(step.events()));
    }
    lines
}

pub(crate) fn of_events(events: &Events) -> Vec<String> {
    let mut lines = Vec::new();
    events.contacts().for_each(|one| report(&mut lines, one));
    for event in events.triggers() {
        note!(lines, "trigger"; trigger: (tag(event.trigger_body()), tag(event.trigger())),
            other: (tag(event.other_body()), tag(event.other())), found: event.is_found(),
            event: event.event().bits(), flags: event.flags().bits());
    }
    for event in events.joints() {
        note!(lines, "joint event"; joint: tag(event.joint()), bodies: event.bodies().map(tag), ending: event.ending(),
            force: xyz(event.force()), torque: xyz(event.torque()));
    }
    lines
}

fn report(lines: &mut Vec<String>, report: ContactReport<'_>) {
    note!(lines, "report"; bodies: report.bodies().map(tag), flags: report.flags().bits(),
        total_impulse: xyz(report.total_impulse()), items: Vec::from_iter(report.items().map(|item| item.tag())));
    for entry in report.entries() {
        note!(lines, " entry"; shapes: entry.shapes().map(tag), events: entry.events().bits(),
            flags: entry.flags().bits(), impulses: [entry.normal_impulse(), entry.friction_impulse()].map(xyz));
        entry.points().for_each(|one| point(lines, one));
        entry.anchors().for_each(|one| anchor(lines, one));
    }
    for set in report.item_sets() {
        let velocities = [set.pre_solver_velocity(), set.post_solver_velocity()];
        note!(lines, " item set"; index: set.index(), pass: set.pass(), time: set.time(), entries: set.entries().len(),
            velocities: velocities.map(|both| both.map(|both| (both.linear().map(xyz), both.angular().map(xyz)))),
            poses: set.pose().map(|poses| poses.map(pose)));
    }
}
