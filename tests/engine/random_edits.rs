//! Seeded storms of edits, with ordinary and with extreme numbers.

use fastrand::Rng;

use crate::support::*;

#[derive(Clone)]
pub(crate) struct Storm {
    random: Rng,
    pub(crate) world: World,
    /// Stale ones stay, to be refused.
    bodies: Vec<BodyId>,
    shapes: Vec<Shape>,
    extreme: bool,
    kinds_of_edit: u8,
}

impl Storm {
    /// How many seeds to try. `CAROM_STORMS=1000 cargo test random_e` goes deeper.
    pub(crate) fn count() -> u64 {
        std::env::var("CAROM_STORMS").map_or(12, |count| count.parse().unwrap())
    }

    pub(crate) fn new(seed: u64, mut world: World, extreme: bool) -> Self {
        let ground = if seed.is_multiple_of(2) { floor() } else { Body::fixed().shape(Shape::new(flat_mesh(12, 1.0))) };
        world.add_body(ground).unwrap();
        static TROUGH: std::sync::LazyLock<TriangleMesh> = std::sync::LazyLock::new(trough);
        let shapes = solids().into_iter().map(|(_, shape, _)| shape).chain([Shape::new(TROUGH.clone())]).collect();
        Self { random: Rng::with_seed(seed), world, bodies: Vec::new(), shapes, extreme, kinds_of_edit: 23 }
    }

    pub(crate) fn with_joints_and_sweeps(self) -> Self {
        Self { kinds_of_edit: 38, ..self }
    }

    fn joint(&mut self, first: BodyId, anchor: Vec3) -> Joint {
        let second = self.bodies[self.random.usize(..self.bodies.len())];
        let (number, axis) = (self.number(2.0), self.vector(1.0));
        let joint = match self.random.u8(..5) {
            0 => Joint::fixed(first, second).break_force(2000.0 * number),
            1 => Joint::spherical(first, second).cone(0.3 + number, 1.0),
            2 => Joint::revolute(first, second).motor(Motor::velocity(number, 100.0)),
            3 => Joint::prismatic(first, second).limits(-number, number).collide(true),
            _ => return Joint::distance(first, second).spring(Spring::new(1000.0 * number, 10.0)),
        };
        joint.anchor(anchor).axis(axis)
    }

    fn number(&mut self, usual: Real) -> Real {
        let scale = if self.extreme && self.random.u8(..8) == 0 {
            [0.0, 1e-30, 1e-5, 1e4, 1e9, 3e38][self.random.usize(..6)]
        } else {
            usual
        };
        scale * self.random.f32()
    }

    fn vector(&mut self, usual: Real) -> Vec3 {
        Vec3::from_fn(|_, _| self.number(usual) - 0.5 * usual)
    }

    fn shape(&mut self) -> Shape {
        let sized = [
            Shape::cuboid(self.vector(1.0).abs()),
            Shape::cylinder(self.number(0.5), self.number(0.5)),
            Shape::capsule(self.number(0.3), self.number(0.5)),
            Shape::tapered_capsule(self.number(0.3), self.number(0.3), self.number(0.5)),
            self.shapes[5].clone().scale(self.vector(4.0)),
        ];
        let shape = self.random.choice(self.shapes.iter().chain(&sized).collect::<Vec<_>>()).unwrap().clone();
        shape.position(self.vector(0.3)).contact_offset(0.01 + self.number(0.03)).filter_data([
            0,
            0,
            0,
            self.random.u32(..),
        ])
    }

    fn kind(&mut self) -> BodyKind {
        [BodyKind::Static, BodyKind::Kinematic].get(self.random.usize(..7)).copied().unwrap_or(BodyKind::Dynamic)
    }

    /// Makes one edit, which may be refused.
    pub(crate) fn edit(&mut self) -> Outcome {
        let (place, vector, turn) = (self.vector(2.5) + Vec3::y(), self.vector(2.0), rotation_about(self.vector(3.0)));
        let (kind, shape, number, choice) =
            (self.kind(), self.shape(), self.number(2.0), self.random.u8(..self.kinds_of_edit));
        if choice < 4 || self.bodies.is_empty() {
            self.bodies.push(self.world.add_body(Body::new(kind).position(place).rotation(turn).shape(shape))?);
            return Ok(());
        }
        let id = self.bodies[self.random.usize(self.bodies.len().saturating_sub(40)..self.bodies.len())];
        let own = self.random.choice(self.world.body(id)?.shapes().collect::<Vec<_>>());
        match (choice, own) {
            (4 | 5, _) => self.world.remove_body(id),
            (6, _) => self.world.body_mut(id)?.set_kind(kind),
            (7, _) => self.world.body_mut(id)?.set_pose(place, turn),
            (8, _) => self.world.body_mut(id)?.set_velocity(vector, vector.yzx()),
            (9, _) => self.world.body_mut(id)?.add_force_at(vector * 100.0, place),
            (10, _) => self.world.body_mut(id)?.set_mass(number * 50.0),
            (11, _) => self
                .world
                .body_mut(id)?
                .set_locked_axes(LockedAxes::from_bits_truncate(self.random.u8(..) & self.random.u8(..))),
            (12, _) => self.world.body_mut(id).map(|mut body| body.refilter()),
            (13, Some(own)) => self.world.remove_shape(own),
            (14, Some(own)) => self.world.shape_mut(own)?.set_geometry(Geometry::Sphere { radius: 0.2 * number }),
            (15, Some(own)) => self.world.shape_mut(own)?.set_local_pose(vector * 0.2, turn),
            (16, Some(own)) => self.world.shape_mut(own)?.set_offsets(0.05 * number, 0.0),
            (17 | 18, Some(own)) => {
                self.world.shape_mut(own)?.set_filter_data([self.random.u32(..4), !3, 0, self.random.u32(..)])
            }
            (19, Some(own)) => self.world.shape_mut(own)?.set_trigger(number < 1.0),
            (20, _) => self.world.body_mut(id).map(|mut body| body.reset_filtering()),
            (21, _) => self.world.body_mut(id)?.set_force_threshold(Some(500.0 * number)),
            (23 | 24, _) => {
                let joint = self.joint(id, place);
                self.world.add_joint(joint).map(drop)
            }
            (25, _) => {
                let joint = self.world.body(id)?.joints().min();
                joint.map_or(Ok(()), |joint| self.world.remove_joint(joint))
            }
            (26 | 27, _) => self.world.body_mut(id).map(|mut body| body.set_ccd(number > 0.4)),
            (28, _) => self.world.body_mut(id)?.set_linear_velocity(vector * 60.0),
            (29, Some(own)) => {
                let material = Material::new().restitution(0.5 * number).rolling_resistance(0.01 * number);
                let material = self.world.add_material(material)?;
                self.world.shape_mut(own)?.set_material(material)
            }
            (30 | 31, _) => self.world.body_mut(id)?.set_enabled(number > 0.7),
            (32, Some(own)) => self.world.shape_mut(own).map(|mut shape| shape.set_enabled(number > 0.7)),
            (33 | 34, _) => {
                let Some(joint) = self.world.body(id)?.joints().min() else { return Ok(()) };
                let mut joint = self.world.joint_mut(joint)?;
                joint.set_enabled(number > 0.7);
                joint.set_local_frames(Pose::from(vector * 0.2), joint.get().local_frames()[1])
            }
            (35, _) => self.world.body_mut(id)?.sleep(),
            (36, _) => self.world.body_mut(id)?.set_max_speeds(Some(5.0 * number), Some(10.0 * number)),
            (37, _) => {
                let wheel = Wheel::new(vector * 0.3, 0.2 * number).drive(50.0).steering(0.5);
                let other = Wheel::new(vector * -0.3, 0.2).width(0.1 * number);
                self.world.add_vehicle(id, Vehicle::new().wheel(wheel).wheel(other))?;
                self.world.vehicle_mut(id)?.set_controls(Controls::new().throttle(number - 1.0).steering(0.5))
            }
            _ => self.world.body_mut(id)?.add_shape(shape).map(drop),
        }
    }

    /// Some edits, or none for long enough that bodies fall asleep, and then a step.
    pub(crate) fn step(&mut self, number: usize) {
        self.edit_for(number);
        self.world.step(DT).unwrap();
    }

    /// The edits before a step.
    pub(crate) fn edit_for(&mut self, number: usize) {
        for _ in 0..if number % 150 < 70 { self.random.usize(..5) } else { 0 } {
            let _ = self.edit();
        }
    }
}

#[test]
fn no_sequence_of_edits_panics_leaves_a_nan_or_depends_on_the_threads() {
    for seed in 0..Storm::count() {
        let states = [1, 2].map(|threads| {
            let mut storm = Storm::new(
                seed,
                World::builder().threads(threads).sleep_threshold(0.3, 0.2).build().unwrap(),
                seed % 4 >= 2,
            );
            if seed % 3 == 0 {
                storm = storm.with_joints_and_sweeps();
            }
            (0..320).for_each(|number| storm.step(number));
            state_bits(&storm.world)
        });
        assert!(
            states[0].len() > 100 && states[0].iter().all(|&bits| Real::from_bits(bits).is_finite()),
            "seed {seed}"
        );
        assert!(states[0] == states[1], "seed {seed}");
    }
}
