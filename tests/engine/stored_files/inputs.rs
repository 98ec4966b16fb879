//! What was put into the stored worlds that no getter gives back as numbers: settings, joints' freedoms, and code.

use carom::WorldBuilder;
use carom::filter::{FilterCallback, FilterFlags, FilterObject, FilterPair, PairFiltering, Verdict};
use carom::math::Aabb;
use carom::pipeline::{
    CollisionResponse, DiscreteIntersection, IslandGroups, ProximityIntersection, ResponseKind, ShapeOffsets, Stages,
    Stick,
};
use carom::prelude::*;

/// Gives a builder every setting and stage of the stored world with this name.
pub(crate) fn settings(name: &str, builder: WorldBuilder) -> WorldBuilder {
    let builder = builder
        .gravity([0.0, -9.5, 0.0])
        .substeps(5)
        .ccd_passes(3)
        .bounce_threshold(0.75)
        .push_out_speed(2.5)
        .friction_offset_threshold(0.03)
        .friction_correlation_distance(0.015)
        .sleep(name == "shapes" || name == "edits")
        .sleep_threshold(0.06, 0.4)
        .pool_static_forces(name == "shapes");
    let respond = |stages: Stages, kind| stages.contact_manager(CollisionResponse::new(kind).unwrap());
    let proximity = ProximityIntersection::new(0.08, 0.01).unwrap();
    builder.stages(|stages| match name {
        "friction" => respond(stages, ResponseKind::Friction(0.35))
            .intersection(DiscreteIntersection)
            .kinematic_pairs(PairFiltering::Suppress, PairFiltering::Kill),
        "penalty" => respond(stages, ResponseKind::Penalty)
            .intersection(proximity)
            .kinematic_pairs(PairFiltering::Kill, PairFiltering::Suppress)
            .region(Aabb { low: Vec3::new(-20.0, -5.0, -21.0), high: Vec3::new(22.0, 6.0, 23.0) }),
        "stick" => respond(stages, ResponseKind::Stick(Stick::ForGood))
            .intersection(proximity.continuous(true))
            .group_manager(IslandGroups::default()),
        "stick-while-touching" => respond(stages, ResponseKind::Stick(Stick::WhileTouching)).intersection(ShapeOffsets),
        _ => stages,
    })
}

/// The user data of each joint of the world `joints` that has freedoms, with one of them.
pub(crate) fn freedoms() -> [(u64, JointAxis, Freedom); 14] {
    let free = Freedom::new();
    [
        (2, JointAxis::Twist, free.limits(-0.4, 0.6)),
        (2, JointAxis::SwingY, free.spring(Spring::new(3.0, 0.2))),
        (3, JointAxis::Twist, free.motor(Motor::velocity(20.0, 50.0))),
        (4, JointAxis::Twist, free.limits(-0.2, 0.3).spring(Spring::new(2.0, 0.1).rest(0.1))),
        (5, JointAxis::X, free.limits(-0.5, 0.75).motor(Motor::position(0.5, 80.0).max_speed(0.25))),
        (7, JointAxis::X, free.limits(0.25, 1.25)),
        (8, JointAxis::X, free.spring(Spring::new(120.0, 4.0))),
        (9, JointAxis::X, free),
        (9, JointAxis::Y, free.limits(-0.05, 0.1)),
        (9, JointAxis::Z, free.spring(Spring::new(60.0, 3.0).rest(0.2))),
        (9, JointAxis::Twist, free.motor(Motor::position(0.3, 9.0).gains(40.0, 2.0).feed_forward(0.1))),
        (9, JointAxis::SwingY, free.motor(Motor::velocity(0.0, 0.5))),
        (9, JointAxis::SwingZ, free.limits(-0.3, 0.2).motor(Motor::velocity(0.1, 7.0).gains(0.0, 5.0))),
        (10, JointAxis::Y, free.spring(Spring::new(200.0, 10.0))),
    ]
}

/// The shader of the world `code`. The greater of the shapes' last words of filter data picks the verdict.
pub(crate) fn shader(first: &FilterObject, second: &FilterObject) -> Verdict {
    let flags = PairFlags::CONTACT_DEFAULT | PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_TOUCH_LOST;
    match first.data().words()[3].max(second.data().words()[3]) {
        1 => Verdict::kill(),
        2 => Verdict::suppress(),
        3 => Verdict::new(FilterFlags::CALLBACK, flags),
        4 => (flags | PairFlags::MODIFY_CONTACTS).into(),
        _ => flags.into(),
    }
}

/// The filter callback of the world `code`, which tracks every pair that it is shown.
#[derive(Clone)]
pub(crate) struct Tracker;

impl FilterCallback for Tracker {
    fn pair_found(&mut self, _: &FilterPair, flags: PairFlags) -> Verdict {
        Verdict::new(FilterFlags::NOTIFY, flags | PairFlags::NOTIFY_TOUCH_PERSISTS)
    }
}

/// The contact modifier of the world `code`.
pub(crate) fn modifier(pair: &mut ModifiablePair<'_>) {
    pair.set_inverse_mass_scales([0.5, 0.75]);
    pair.set_inverse_inertia_scales([0.25, 0.875]);
    for point in pair.points_mut() {
        point.set_target_velocity([0.25, 0.0, -0.125]);
        point.set_max_impulse(40.0);
        point.set_rolling_resistance(0.01);
    }
}

/// The edits between the two frames of the recording `shapes`, whose first frame is the world `shapes`.
pub(crate) fn reshape(world: &mut World) {
    let shapes = Vec::from_iter(world.bodies().flat_map(|body| body.shapes()));
    let vertices = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [1.0, 0.5, 1.0]];
    let mesh = TriangleMesh::new(vertices, [[0, 1, 2], [2, 1, 3]]).unwrap();
    world.shape_mut(shapes[1]).unwrap().set_geometry(mesh).unwrap();
    world.remove_shape(shapes[2]).unwrap();
    world.add_body(Body::kinematic().position([0.0, 9.0, 0.0]).shape(Shape::capsule(0.1, 0.2))).unwrap();
}
