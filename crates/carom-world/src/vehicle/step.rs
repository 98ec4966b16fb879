//! The start of a step: casts each vehicle's wheels, and adds their forces to its body and to the ground.

use carom_core::{BodyKind, Handle, MaterialFlags, Velocity};
use carom_geometry::Geometry;
use carom_math::{Real, Vec3, max};
use carom_pipeline::{Hit, Probe};
use carom_vehicle::{Chassis, Ground};

use super::{ByWheel, Touch, VehicleRecord};
use crate::world::World;

/// What is steeper than this cosine (78°), as the vehicle sees it, is a wall. The body's own shapes meet that.
const MIN_COSINE: Real = 0.2;
/// A sleeping vehicle wakes if the ground under a wheel has moved by this fraction of the wheel's radius.
const WAKING_SHIFT: Real = 0.01;

impl World {
    /// Before detection, finds what the wheels stand on and wakes what they will push. If the step is then refused, those stay
    /// awake, but no wheel has changed.
    pub(crate) fn find_ground(&mut self) {
        // A wheel has no pair, so nothing else would tell a sleeping vehicle that its ground has gone.
        let has_new_ground = self.pipeline.has_news_of_edits();
        self.vehicles.touches.clear();
        for place in 0..self.vehicles.all.len() {
            let (record, body) = (&self.vehicles.all[place], self.vehicles.all[place].body.index());
            let info = self.bodies.table.info(body);
            let may_roll = info.kind == BodyKind::Dynamic && info.enabled && (info.awake || has_new_ground);
            let touches = may_roll
                .then(|| self.cast_wheels(record))
                .filter(|touches| info.awake || !self.bodies.newly_asleep.contains(body) && has_moved(record, touches));
            if let Some(touches) = &touches {
                if !self.bodies.is_awake(body) {
                    self.wake(body);
                }
                for ground in touches.iter().flatten().map(|touch| touch.hit.body().id().index()) {
                    if self.bodies.kind(ground) == BodyKind::Dynamic {
                        self.wake(ground);
                    }
                }
            }
            self.vehicles.touches.push(touches);
        }
    }

    /// After detection, turns the wheels and adds their forces.
    pub(crate) fn roll_vehicles(&mut self, duration: Real) {
        self.pipeline.forget_news_of_edits();
        let all = std::mem::take(&mut self.vehicles.touches);
        for (place, touches) in all.iter().enumerate() {
            match touches {
                Some(touches) => self.roll(place, touches, duration),
                None => self.vehicles.all[place].is_restless = false,
            }
        }
        self.vehicles.touches = all;
    }

    fn cast_wheels(&self, record: &VehicleRecord) -> ByWheel<Option<Touch>> {
        let (frame, colliders) = (self.bodies.frame(record.body.index()), &self.pipeline.colliders);
        let data = colliders.of_body(record.body.index()).next().map(|shape| colliders.get(shape).filter_data);
        let (query, up) = (
            self.query().excluding(record.body).solid_to(data.unwrap_or_default()),
            frame.rotation * record.rolling.axes()[1],
        );
        let each = record.rolling.settings().wheels.iter().enumerate().map(|(index, wheel)| {
            // A cylinder starts higher by its radius, so that it too finds ground that the wheel is pressed into.
            let rotation = frame.rotation * record.rolling.axle_rotation(index)?;
            let (probe, lift) = match wheel.width {
                None => (Probe::ray(frame.position, -up), 0.0),
                Some(width) => {
                    let cylinder = Geometry::Cylinder { radius: wheel.radius, half_height: 0.5 * width };
                    (Probe::cast(cylinder, frame.position, -up).rotation(rotation), wheel.radius)
                }
            };
            let start = frame.precise_position() + (frame.rotation * wheel.position + up * lift).cast::<f64>();
            let probe = probe.precise_position(start).within(wheel.travel + wheel.radius).free_to_leave();
            let is_ground = |hit: &Hit| hit.normal().dot(&up) >= MIN_COSINE;
            let hit = query.nearest(&probe).ok()??;
            let hit = if is_ground(&hit) { hit } else { query.all(&probe).ok()?.into_iter().find(is_ground)? };
            // A cylinder on a road touches along a line, and its force acts in the middle of that.
            let axle = (rotation * Vec3::y()).cast::<f64>();
            let point = hit.precise_position() - axle * axle.dot(&(hit.precise_position() - start));
            Some(Touch { hit, point, length: hit.distance() - wheel.radius })
        });
        each.collect()
    }

    fn roll(&mut self, place: usize, touches: &[Option<Touch>], duration: Real) {
        let body = self.vehicles.all[place].body.index();
        let chassis = self.chassis(body, duration);
        let share = self.bodies.dynamics[body as usize].inertia.mass / touches.len() as Real;
        let grounds: ByWheel<_> =
            touches.iter().map(|touch| touch.map(|touch| self.ground(body, &touch, touches, share))).collect();
        let record = &mut self.vehicles.all[place];
        record.rolling.step(&chassis, &grounds, duration);
        record.hits.iter_mut().zip(touches).for_each(|(hit, touch)| *hit = touch.map(|touch| touch.hit));
        record.is_restless = record.rolling.controls().values()[0] != 0.0;
        for (touch, wheel) in
            touches.iter().zip(record.rolling.wheels()).filter_map(|(touch, wheel)| Some(((*touch)?, wheel)))
        {
            let ground = touch.hit.body().id().index();
            self.bodies.add_force_at(body, wheel.force(), touch.point);
            if self.bodies.kind(ground) == BodyKind::Dynamic {
                self.bodies.add_force_at(ground, -wheel.force(), touch.point);
            }
            // It is in no island with its ground, so it would sleep on while that moved off.
            record.is_restless |= self.bodies.kind(ground) != BodyKind::Static;
        }
    }

    fn chassis(&self, body: u32, duration: Real) -> Chassis {
        let (dynamics, force, velocity) =
            (&self.bodies.dynamics[body as usize], &self.bodies.forces[body as usize], self.bodies.velocity(body));
        let (mass, inverse_inertia) =
            (dynamics.inertia.mass, dynamics.inverse_inertia(self.bodies.placement(body).rotation).cast::<Real>());
        let inverse_mass = dynamics.motion.locks.apply(Vec3::repeat(1.0 / mass), Vec3::zeros()).0;
        let pull = self.settings.solver.gravity * (dynamics.motion.gravity_scale * mass) + force.linear;
        let free = Velocity::new(
            velocity.linear + pull.component_mul(&inverse_mass) * duration,
            velocity.angular + inverse_inertia * force.angular * duration,
        );
        Chassis::new(mass, inverse_mass, inverse_inertia, self.bodies.frame(body).rotation, free)
    }

    /// `share` is the wheel's part of the vehicle's mass.
    fn ground(&mut self, body: u32, touch: &Touch, all: &[Option<Touch>], share: Real) -> Ground {
        let (other, collider) =
            (touch.hit.body().id().index(), self.pipeline.colliders.get(touch.hit.shape().id().index()));
        let material = &self.materials[collider.material_at(touch.hit.triangle().unwrap_or(u32::MAX)) as usize];
        let is_slick = material.get_flags().contains(MaterialFlags::DISABLE_FRICTION);
        let friction =
            if is_slick { [0.0; 2] } else { [material.get_static_friction(), material.get_dynamic_friction()] };
        let [arm, other_arm]: [Vec3; 2] =
            [body, other].map(|own| (touch.point - self.bodies.placement(own).precise_position()).cast());
        let Velocity { linear, angular, .. } = *self.bodies.velocity(other);
        let mut inverse_mass = 0.0;
        if self.bodies.kind(other) == BodyKind::Dynamic {
            // A wheel's whole force would shoot a can across the road. What is lighter than its load moves with that, as it truly would.
            let (inertia, count) = (
                self.bodies.dynamics[other as usize].inertia,
                all.iter().flatten().filter(|own| own.hit.body() == touch.hit.body()).count() as Real,
            );
            let added = max(share - inertia.mass / count, 0.0);
            self.bodies.add_inertia_at(other, added, touch.point);
            let turning = other_arm.norm_squared() / (inertia.moments.min() + added * other_arm.norm_squared());
            inverse_mass = count * (1.0 / (inertia.mass + count * added) + turning / 3.0);
        }
        Ground::new(arm, touch.hit.normal(), touch.length, friction)
            .moving(linear + angular.cross(&other_arm), inverse_mass)
    }
}

/// Whether some wheel's suspension would be at another length than it slept with.
fn has_moved(record: &VehicleRecord, touches: &[Option<Touch>]) -> bool {
    let mut each = record.rolling.settings().wheels.iter().zip(record.rolling.wheels()).zip(touches);
    each.any(|((wheel, state), touch)| {
        let length = touch.map_or(wheel.travel, |touch| max(touch.length, 0.0));
        (length - state.suspension_length()).abs() > WAKING_SHIFT * wheel.radius
    })
}
