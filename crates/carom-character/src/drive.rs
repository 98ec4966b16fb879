//! The order of one move: get out of overlaps, walk, ride the ground, and push what was hit.

use carom_core::{BodyId, BodyKind, InvalidValue, check};
use carom_geometry::Geometry;
use carom_math::{Real, Vec3, rotation_about};
use carom_world::{Error, World};

use crate::controller::CharacterController;
use crate::movement::Movement;
use crate::mover::Mover;
use crate::push::push;

struct Plan {
    movement: Movement,
    up: Vec3,
    /// How far it must first be teleported, to get out of an overlap.
    depenetration: Vec3,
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
            let position = world.body(body)?.position();
            return Ok(Movement { position, ..self.plan(world, body, velocity, World::MIN_STEP)?.movement });
        }
        check::within("the length of a step", duration, World::MIN_STEP, World::MAX_STEP)?;
        let Plan { movement, up, depenetration } = self.plan(world, body, velocity, duration)?;
        let mut character = world.body_mut(body)?;
        let pose = character.get().pose();
        // It leaves an overlap by teleporting, because a velocity that high would fling what it touches.
        if depenetration != Vec3::zeros() {
            character.set_pose(pose.translation.vector + depenetration, pose.rotation)?;
        }
        character.move_towards(movement.position, pose.rotation, duration)?;
        let sides: Vec<_> = movement
            .hits
            .iter()
            .copied()
            .filter(|hit| movement.ground.is_none_or(|ground| ground.body() != hit.body()))
            .collect();
        push(world, &sides, velocity, up, self.push_force * duration)?;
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
        let obstacles = || world.query().excluding(id).solid_to(shape.filter_data());
        let mut mover = Mover::new(self, obstacles(), size, shape.pose());
        let (start, up) = (mover.position, mover.up);
        // The solver moves dynamic bodies out of its way.
        let is_crushed = !mover.depenetrate(&obstacles().filter(|target| target.kind() != BodyKind::Dynamic))?;
        let depenetration = mover.position - start;
        let ground = mover.walk(velocity, duration)?;

        let (mut ground_velocity, mut ground_turn) = (Vec3::zeros(), 0.0);
        if let Some(ground) = ground {
            let platform = world.body(ground.body().id())?;
            let (arm, turn) = (ground.position() - platform.centre_of_mass(), platform.angular_velocity() * duration);
            let travel = platform.linear_velocity() * duration + (rotation_about(turn) * arm - arm);
            mover.ride(obstacles().excluding(platform.id()), travel)?;
            (ground_velocity, ground_turn) = (travel / duration, turn.dot(&up));
        }
        let position = body.position() + (mover.position - start);
        let movement = Movement {
            position,
            velocity: mover.velocity,
            ground_velocity,
            ground_turn,
            ground,
            is_crushed,
            hits: mover.hits,
        };
        Ok(Plan { movement, up, depenetration })
    }
}
