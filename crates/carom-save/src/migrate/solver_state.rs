//! The solver state, which format 1 kept partly in its details and partly among its joints and manifolds.

use crate::{format1 as old, format2 as new};

const _: () = assert!(
    new::SolverState::VERSION == 1,
    "format 1 holds version 1 of the solver state: delete this file, and give migrated worlds no solver state"
);

pub(super) fn gather(world: &old::World, details: old::Details) -> new::SolverState {
    new::SolverState {
        bounds_are_current: details.bounds_are_current,
        shape_bounds: details.shape_bounds,
        pairs: world.pairs.iter().zip(details.pairs).map(pair).collect(),
        joints: world.joints.iter().zip(details.joint_colours).map(joint).collect(),
        next_manifold_serial: details.next_manifold_serial,
        next_joint_serial: details.next_joint_serial,
    }
}

fn colour((colour, serial): old::Colour) -> new::Colour {
    new::Colour { colour, serial }
}

fn pair((pair, details): (&old::Pair, old::PairDetails)) -> new::PairState {
    let cache = details.cache.map(|cache| new::PairCache {
        relative_pose: cache.relative_pose.into(),
        motion_margin: cache.motion_margin,
        separating_axis: cache.separating_axis,
        search_axis: cache.search_axis,
        simplex: cache.simplex,
        open_side: cache.open_side,
    });
    new::PairState {
        list_positions: details.list_positions,
        cache,
        colours: details.colours.into_iter().map(colour).collect(),
        manifolds: pair.manifolds.iter().map(manifold).collect(),
        modified_manifolds: pair.modified_manifolds.iter().map(manifold).collect(),
    }
}

fn manifold(manifold: &old::Manifold) -> new::ManifoldState {
    let points = [0, 1, 2, 3].map(|index| manifold.points.get(index));
    let anchors = manifold.anchors.each_ref().map(Option::as_ref);
    new::ManifoldState {
        feature_ids: points.map(|point| point.map_or(0, |point| point.feature_id)),
        normal_forces: points.map(|point| point.map_or(0.0, |point| point.force)),
        anchor_normals: manifold.anchor_normals,
        anchors_on_second: anchors.map(|anchor| anchor.map_or(new::ZERO, |anchor| anchor.position_on_second)),
        friction_forces: anchors.map(|anchor| anchor.map_or(new::ZERO, |anchor| anchor.force)),
        anchors_held: manifold.anchors_held,
        rolling_torque: manifold.extras.as_ref().map_or(new::ZERO, |extras| extras.last_rolling_torque),
    }
}

fn joint((joint, joint_colour): (&old::Joint, old::Colour)) -> new::JointState {
    let axes = joint.axis_forces.iter().flat_map(|axes| axes.iter()).map(|axis| new::AxisState {
        limit_force: axis.limit_force,
        spring_force: axis.spring_force,
        motor_force: axis.motor_force,
        motor_target_speed: axis.motor_target_speed,
    });
    new::JointState { colour: colour(joint_colour), locked_forces: joint.locked_forces, axes: axes.collect() }
}
