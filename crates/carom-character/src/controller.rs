//! A controller's settings, and the order of a move.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use carom_core::check::{self, MAX_LENGTH};
use carom_core::{BodyId, BodyKind, InvalidValue};
use carom_geometry::Geometry;
use carom_math::{Real, Vec3, rotation_about};
use carom_world::{Error, World};

use crate::Movement;
use crate::push::push;
use crate::walker::Walker;

/// Nearer a right angle, the way up a slope is all rounding.
const MAX_SLOPE: Real = 0.99 * FRAC_PI_2;

/// How a character moves. Its values are checked when it is used. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct CharacterController {
    pub(crate) max_slope: Real,
    pub(crate) step_height: Real,
    pub(crate) snap_distance: Real,
    pub(crate) skin: Real,
    push_force: Real,
}

struct Plan {
    movement: Movement,
    up: Vec3,
    /// How far it must first jump, to get out of an overlap.
    cleared: Vec3,
}

impl CharacterController {
    /// One that suits a person.
    pub fn new() -> Self {
        Self { max_slope: FRAC_PI_4, step_height: 0.3, snap_distance: 0.3, skin: 0.01, push_force: 500.0 }
    }

    /// Sets the steepest slope that it can stand on and climb, in radians, up to 89°. The default is 45°.
    pub fn max_slope(self, angle: Real) -> Self {
        Self { max_slope: angle, ..self }
    }

    /// Sets the highest step that it climbs. The default is 0.3. A kerb so low that its round foot meets it at less
    /// than the steepest slope is climbed anyway.
    pub fn step_height(self, height: Real) -> Self {
        Self { step_height: height, ..self }
    }

    /// Sets how far it drops in one move to stay on the ground, down stairs and slopes. The default is 0.3.
    pub fn snap_distance(self, distance: Real) -> Self {
        Self { snap_distance: distance, ..self }
    }

    /// Sets the gap that it keeps from all that it touches. The default is 0.01.
    pub fn skin(self, gap: Real) -> Self {
        Self { skin: gap, ..self }
    }

    /// Sets the greatest force with which it pushes dynamic bodies, in newtons. The default is 500.
    pub fn push_force(self, newtons: Real) -> Self {
        Self { push_force: newtons, ..self }
    }

    /// Moves a character as far along a velocity as it can go in the next step, of `duration` seconds. It sets the
    /// body's velocity, so the body gets there in that step. Set the platforms' velocities first.
    ///
    /// The body must be kinematic, and its first shape a capsule or a sphere, whose y is *up*. It is stopped by what the
    /// shader says would stop that shape on a dynamic body. The velocity is relative to the ground, and gravity is the
    /// caller's to add. While it has no upward part, a character on the ground keeps to the ground at its level speed.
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
        check::within("the length of a step", duration, World::MIN_STEP, World::MAX_STEP)?;
        let Plan { movement, up, cleared } = self.plan(world, body, velocity, duration)?;
        let mut character = world.body_mut(body)?;
        let pose = character.get().pose();
        // As a velocity, getting out of an overlap would fling what it touches.
        if cleared != Vec3::zeros() {
            character.set_pose(pose.translation.vector + cleared, pose.rotation)?;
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

    fn validate(&self) -> Result<(), InvalidValue> {
        check::within("a character's steepest slope", self.max_slope, 0.0, MAX_SLOPE)?;
        check::within("a character's step height", self.step_height, 0.0, MAX_LENGTH)?;
        check::within("a character's snap distance", self.snap_distance, 0.0, MAX_LENGTH)?;
        check::within("a character's skin", self.skin, 0.0, MAX_LENGTH)?;
        check::non_negative("a character's push force", self.push_force).map(drop)
    }

    /// Its own move is made among the bodies where they are now. The ground then carries it to where that will be.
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
        let mut walker = Walker::new(self, obstacles(), size, shape.pose());
        let (start, up) = (walker.position, walker.up);
        // The solver moves dynamic bodies out of its way.
        let is_crushed = !walker.get_clear(&obstacles().filter(|target| target.kind() != BodyKind::Dynamic))?;
        let cleared = walker.position - start;
        let ground = walker.walk(velocity, duration)?;

        let (mut ground_velocity, mut ground_turn) = (Vec3::zeros(), 0.0);
        if let Some(ground) = ground {
            let platform = world.body(ground.body().id())?;
            let (arm, turn) = (ground.position() - platform.centre_of_mass(), platform.angular_velocity() * duration);
            let travel = platform.linear_velocity() * duration + (rotation_about(turn) * arm - arm);
            walker.ride(obstacles().excluding(platform.id()), travel)?;
            (ground_velocity, ground_turn) = (travel / duration, turn.dot(&up));
        }
        let position = body.position() + (walker.position - start);
        let movement = Movement {
            position,
            velocity: walker.velocity,
            ground_velocity,
            ground_turn,
            ground,
            is_crushed,
            hits: walker.hits,
        };
        Ok(Plan { movement, up, cleared })
    }
}

impl Default for CharacterController {
    fn default() -> Self {
        Self::new()
    }
}
