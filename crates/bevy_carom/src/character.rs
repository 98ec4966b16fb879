//! Characters that walk and jump.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::{Fixed, Time};

use crate::physics::entity_of;
use crate::prelude::*;

/// Makes an entity a character. Its first [`Collider`] must be a capsule or a sphere, whose y is up. It falls under the world's gravity.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(RigidBody::Kinematic, CharacterInput, CharacterState)]
pub struct Character(pub CharacterController);

/// What the player asks of a character.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct CharacterInput {
    /// Its velocity over the ground, in m/s, until this is set again.
    pub velocity: Vec3,
    /// The speed at which it leaves the ground in the next step, in m/s. That step clears it, and ignores it in mid-air.
    pub jump: Option<f32>,
}

/// What the last step made of a character.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterState {
    /// Its upward speed from jumping and falling, in m/s. Write it for a jump in mid-air.
    pub rise: f32,
    /// The body that it stands on.
    pub ground: Option<Entity>,
    /// The angle by which its ground has turned, in radians.
    pub ground_turn: f32,
    /// Whether it is trapped.
    pub is_crushed: bool,
}

pub(crate) fn drive(
    mut physics: ResMut<Physics>,
    mut characters: Query<(Entity, &Character, &mut CharacterInput, &mut CharacterState), Without<PhysicsDisabled>>,
    time: Res<Time<Fixed>>,
) {
    // Characters push bodies, so their order counts, and that of Bevy's tables does not roll back.
    let mut all = Vec::from_iter(characters.iter_mut().filter_map(|own| Some((physics.body_id(own.0).ok()?, own))));
    all.sort_by_key(|own| own.0);
    let duration = time.timestep().as_secs_f32();
    for (id, (entity, Character(controller), mut input, mut state)) in all {
        let Ok(body) = physics.world.body(id) else { continue };
        let turn = body
            .shapes()
            .find_map(|shape| physics.world.shape(shape).ok())
            .map_or(body.rotation(), |shape| shape.pose().rotation);
        let up = Vec3::from(turn * carom::math::Vec3::y());
        let pull = Vec3::from(physics.world.gravity()).dot(up) * body.gravity_scale();
        let jump = if input.jump.is_some() { input.jump.take().filter(|_| state.ground.is_some()) } else { None };
        let velocity = input.velocity + up * (jump.unwrap_or(state.rise) + pull * duration);
        let moved = controller.drive(&mut physics.world, id, velocity, duration);
        if let Some(movement) = physics.accept(entity, moved) {
            // What the input asks upward, as on a ladder, is asked again in the next step.
            let (reached, asked) = (Vec3::from(movement.velocity()).dot(up), input.velocity.dot(up));
            let is_stopped = (reached - velocity.dot(up)).abs() > STOPPED;
            state.set_if_neq(CharacterState {
                rise: if is_stopped { reached } else { reached - asked },
                ground: movement.ground().map(|ground| entity_of(ground.body().user_data())),
                ground_turn: movement.ground_turn(),
                is_crushed: movement.is_crushed(),
            });
        }
    }
}

/// A character whose upward speed is off by more than this, in m/s, has met a floor or a ceiling.
const STOPPED: f32 = 1e-3;
