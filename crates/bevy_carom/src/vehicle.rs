//! Vehicles, their controls, and the entities that show their wheels.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;

use crate::prelude::*;

/// Puts wheels under a dynamic body. Their positions are in metres, whatever the entity's scale.
///
/// Two are equal if one is a clone of the other.
#[derive(Component, Clone, Debug)]
#[require(RigidBody, VehicleControls)]
pub struct Vehicle(pub(crate) Arc<carom::Vehicle>);

impl Vehicle {
    /// One that faces its entity's forward, which is −z. For other axes or a top speed, convert one of the engine's.
    pub fn new(wheels: impl IntoIterator<Item = Wheel>) -> Self {
        wheels.into_iter().fold(carom::Vehicle::new(), carom::Vehicle::wheel).into()
    }
}

impl From<carom::Vehicle> for Vehicle {
    fn from(vehicle: carom::Vehicle) -> Self {
        Self(Arc::new(vehicle))
    }
}

impl PartialEq for Vehicle {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// What the driver asks of a [`Vehicle`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct VehicleControls {
    /// From −1 in reverse to 1.
    pub throttle: f32,
    /// From −1 for right to 1 for left.
    pub steering: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// From 0 to 1.
    pub handbrake: f32,
}

/// Has a child of a [`Vehicle`] follow the wheel of this index. Its y is the axle, as a cylinder's is.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform)]
pub struct WheelVisual(pub usize);

pub(crate) fn drive(mut physics: ResMut<Physics>, vehicles: Query<(Entity, &VehicleControls), With<Vehicle>>) {
    // Controls wake a vehicle, and the order in which bodies wake counts.
    let mut all =
        Vec::from_iter(vehicles.iter().filter_map(|own| Some((physics.vehicle(own.0).ok()?.body().id(), own))));
    all.sort_by_key(|own| own.0);
    for (id, (entity, own)) in all {
        let controls = carom::Controls::new().throttle(own.throttle).steering(own.steering).brake(own.brake);
        let set = physics
            .world
            .vehicle_mut(id)
            .and_then(|mut vehicle| vehicle.set_controls(controls.handbrake(own.handbrake)));
        physics.accept(entity, set);
    }
}

pub(crate) fn place_wheels(
    physics: Res<Physics>,
    mut wheels: Query<(&WheelVisual, &ChildOf, &mut Transform)>,
    vehicles: Query<&Transform, Without<WheelVisual>>,
) {
    for (&WheelVisual(index), parent, mut transform) in &mut wheels {
        if let Some(pose) = physics.vehicle(parent.parent()).ok().and_then(|vehicle| vehicle.wheel_pose(index)) {
            let translation =
                Vec3::from(pose.translation.vector) / vehicles.get(parent.parent()).map_or(Vec3::ONE, |own| own.scale);
            transform.set_if_neq(Transform { translation, rotation: pose.rotation.into(), scale: transform.scale });
        }
    }
}
