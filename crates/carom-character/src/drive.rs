//! The order of one move: get out of overlaps, walk, ride the ground, give way to blows, and push what was hit.

use carom_core::{BodyId, BodyKind, InvalidValue, check};
use carom_geometry::Geometry;
use carom_math::{Real, Vec3, rotation_about};
use carom_world::{Error, World};

use crate::blows::Blow;
use crate::controller::CharacterController;
use crate::movement::Movement;
use crate::mover::Mover;
use crate::push::push;
use crate::surroundings::Surroundings;
use carom_pipeline::Hit;

struct Plan {
    movement: Movement,
    up: Vec3,
    /// How far it must first be teleported, to get out of an overlap.
    depenetration: Vec3,
    blows: Vec<Blow>,
    /// What it has walked into, each with whether that is loose.
    pushed: Vec<(Hit, bool)>,
}

impl CharacterController {
    /// Moves a character as far along a velocity as it can go in the next step, of `duration` seconds. It sets the
    /// body's velocity, so the body gets there in that step. Set the platforms' velocities first.
    ///
    /// The body must be kinematic, and its first shape a capsule or a sphere, whose y is *up*. It is stopped by what the
    /// shader says would stop that shape on a dynamic body. The velocity is relative to the ground, and gravity is the
    /// caller's to add. While it has no upward part, a character on the ground keeps to the ground at its horizontal speed.
    ///
    /// For a pause of 0 s it changes nothing.
    ///
    /// # Errors
    /// If the body is not such a one in this world, or a value is out of range.
    pub fn drive(
        &self,
        world: &mut World,
        body: BodyId,
        velocity: impl Into<Vec3>,
        duration: Real,
    ) -> Result<Movement, Error> {
        self.validate()?;
        let velocity = check::bounded("a character's velocity", velocity.into())?;
        if duration == 0.0 {
            let position = world.body(body)?.precise_position();
            return Ok(Movement { position, ..self.plan(world, body, velocity, World::MIN_STEP)?.movement });
        }
        check::within("the length of a step", duration, World::MIN_STEP, World::MAX_STEP)?;
        let Plan { movement, up, depenetration, blows, pushed } = self.plan(world, body, velocity, duration)?;
        let mut character = world.body_mut(body)?;
        let (position, rotation) = (character.get().precise_position(), character.get().rotation());
        // It leaves an overlap by teleporting, because a velocity that high would fling what it touches.
        if depenetration != Vec3::zeros() {
            character.set_precise_position(position + depenetration.cast::<f64>())?;
        }
        character.move_towards_precise(movement.position, rotation, duration)?;
        for (hit, impulse) in blows {
            world.body_mut(hit.body().id())?.apply_impulse_at_precise(impulse, hit.precise_position())?;
        }
        if let Some(ground) =
            movement.ground.filter(|ground| world.body(ground.body().id()).is_ok_and(|body| body.mass().is_some()))
        {
            world.body_mut(ground.body().id())?.add_load(self.mass, ground.precise_position())?;
        }
        push(world, &pushed, velocity, up, self.push_force * duration)?;
        Ok(movement)
    }

    /// The character moves among the other bodies as they are now. Then it is carried by its ground's motion in the step.
    fn plan(&self, world: &World, id: BodyId, velocity: Vec3, duration: Real) -> Result<Plan, Error> {
        let body = world.body(id)?;
        if body.kind() != BodyKind::Kinematic {
            return Err(Error::WrongKind { what: "a character controller", kind: body.kind() });
        }
        let not_round = InvalidValue::Inconsistent("a character's first shape must be a capsule or a sphere");
        let shape = world.shape(body.shapes().next().ok_or(not_round.clone())?)?;
        let size = match *shape.geometry() {
            Geometry::Capsule { radius, half_height } => (radius, half_height),
            Geometry::Sphere { radius } => (radius, 0.0),
            _ => return Err(not_round.into()),
        };
        let origin = body.precise_position() + (body.rotation() * shape.local_pose().translation.vector).cast::<f64>();
        let around = Surroundings {
            world,
            origin,
            filter_data: shape.filter_data(),
            mass: self.mass,
            radius: size.0,
            ignored: vec![id],
        };
        let mut mover = Mover::new(self, around, size.1, shape.pose().rotation);
        let (is_free, up) = (mover.depenetrate()?, mover.up);
        let (depenetration, rise) = (mover.position, velocity.dot(&up));
        let lost = rise - mover.lift(rise, duration)?;
        let mut ground = mover.walk(velocity - up * lost, duration)?;

        let (mut ground_velocity, mut ground_turn) = (Vec3::zeros(), 0.0);
        if let Some(ground) = ground.filter(|ground| !mover.around.is_loose(ground.shape().id())) {
            let platform = world.body(ground.body().id())?;
            let (arm, turn) = (
                (ground.precise_position() - platform.precise_centre_of_mass()).cast::<Real>(),
                platform.angular_velocity() * duration,
            );
            let travel = platform.linear_velocity() * duration + (rotation_about(turn) * arm - arm);
            mover.ride(platform.id(), travel)?;
            (ground_velocity, ground_turn) = (travel / duration, turn.dot(&up));
        }
        let (blows, has_room) = mover.give_way(&mut ground, [depenetration, body.linear_velocity()], duration)?;
        let is_pushed = |hit: &&Hit| {
            ground.into_iter().chain(blows.iter().map(|blow| blow.0)).all(|other| other.body() != hit.body())
        };
        let pushed =
            mover.hits.iter().filter(is_pushed).map(|&hit| (hit, mover.around.is_loose(hit.shape().id()))).collect();
        let (position, is_crushed) = (body.precise_position() + mover.position.cast::<f64>(), !is_free || !has_room);
        let movement = Movement {
            position,
            velocity: mover.velocity,
            ground_velocity,
            ground_turn,
            ground,
            is_crushed,
            hits: mover.hits,
        };
        Ok(Plan { movement, up, depenetration, blows, pushed })
    }
}
