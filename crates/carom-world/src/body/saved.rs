//! Bodies as a saved world holds them.

use carom_core::{BodyId, BodyKind, DenseSet, Handle, SavedPose, SavedSlots, Velocity, check};
use carom_geometry::{GeometrySaver, MassProperties, SavedGeometry};
use carom_math::{Pose, Real, Vec3};
use carom_solver::LockedAxes;
use serde::{Deserialize, Serialize};

use super::Principal;
use super::description::MassSource;
use super::inertia::MassRule;
use super::lifecycle::checked_threshold;
use super::store::{BodyRecord, Tuning};
use crate::saved::load_slots;
use crate::shape::SavedShape;
use crate::{BodyRef, Error, World};

type Vector = [Real; 3];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedBodies {
    slots: SavedSlots,
    shape_slots: SavedSlots,
    geometries: SavedGeometry,
    /// One for each live handle.
    bodies: Vec<SavedBody>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedBody {
    kind: BodyKind,
    activity: Activity,
    /// For a dynamic body, its principal frame in the world. Otherwise its own.
    placement: SavedPose,
    velocities: [Vector; 2],
    /// The force and the torque for the next step.
    loads: Option<[Vector; 2]>,
    mass: Real,
    moments: Vector,
    principal_frame: SavedPose,
    mass_rule: MassRule,
    damping: [Real; 2],
    gravity_scale: Real,
    locks: LockedAxes,
    force_threshold: Option<Real>,
    ccd: bool,
    user_data: u64,
    shapes: Vec<SavedShape>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Activity {
    /// With how long it has been still, in seconds.
    Awake(Real),
    /// With the lowest index in its island.
    Asleep(u32),
    SetAside,
}

impl World {
    pub(crate) fn save_bodies(&self) -> SavedBodies {
        let (mut geometries, leaders) = (GeometrySaver::default(), self.solver.island_leaders());
        let bodies = self.bodies().map(|body| self.save_body(body, &leaders, &mut geometries)).collect();
        SavedBodies {
            slots: self.bodies.slots.save(),
            shape_slots: self.pipeline.shapes().save(),
            geometries: geometries.finish(),
            bodies,
        }
    }

    fn save_body(&self, body: BodyRef<'_>, leaders: &[u32], geometries: &mut GeometrySaver) -> SavedBody {
        let (index, place) = (body.index, body.index as usize);
        let (BodyRecord { principal, tuning, kind, .. }, force) =
            (self.bodies.records[place], self.bodies.forces[place]);
        let activity = match (self.pipeline.is_awake(index), kind == BodyKind::Dynamic) {
            _ if body.is_set_aside() => Activity::SetAside,
            (true, true) => Activity::Awake(self.solver.still_for(index)),
            (true, false) => Activity::Awake(0.0),
            (false, true) => Activity::Asleep(leaders[place]),
            (false, false) => Activity::Asleep(index),
        };
        SavedBody {
            kind,
            activity,
            placement: self.bodies.placements[place].pose().into(),
            velocities: [body.linear_velocity().into(), body.angular_velocity().into()],
            loads: self.bodies.forced.contains(index).then(|| [force.linear.into(), force.angular.into()]),
            mass: principal.mass,
            moments: principal.moments.into(),
            principal_frame: principal.frame.into(),
            mass_rule: principal.rule,
            damping: [tuning.linear_damping, tuning.angular_damping],
            gravity_scale: tuning.gravity_scale,
            locks: tuning.locks,
            force_threshold: self.pipeline.force_threshold(index),
            ccd: body.has_ccd(),
            user_data: body.user_data(),
            shapes: self.pipeline.colliders_of(index).map(|shape| self.save_shape(shape, geometries)).collect(),
        }
    }

    /// Fills an empty world.
    pub(crate) fn load_bodies(&mut self, saved: &SavedBodies) -> Result<(), Error> {
        self.bodies.slots = load_slots(&saved.slots, saved.bodies.len())?;
        self.pipeline
            .load_shapes(load_slots(&saved.shape_slots, saved.bodies.iter().map(|body| body.shapes.len()).sum())?);
        let (geometries, mut bodies, mut loaded) = (saved.geometries.cook()?, saved.bodies.iter(), DenseSet::default());
        let principal = Principal::new(MassSource::Densities, MassProperties::ZERO)?;
        let vacant =
            BodyRecord { principal, tuning: Tuning::default(), reach: 0.0, kind: BodyKind::Static, set_aside: false };
        for index in 0..self.bodies.slots.span() as u32 {
            let Some(body) = self.bodies.slots.is_live(index).then(|| bodies.next()).flatten() else {
                self.bodies.put(index, vacant, Pose::identity(), Velocity::default());
                self.pipeline.add_body(BodyId::from_parts(index, 0), vacant.kind);
                self.pipeline.remove_body(index);
                continue;
            };
            self.load_body(index, body)?;
            self.load_activity(index, body)?;
            for shape in &body.shapes {
                let is_new = self.pipeline.shapes().is_live(shape.index) && loaded.insert(shape.index);
                check::that(is_new, "a shape has no handle of its own")?;
                self.load_shape(index, shape, &geometries)?;
            }
            self.measure(index);
        }
        Ok(())
    }

    fn load_body(&mut self, index: u32, saved: &SavedBody) -> Result<(), Error> {
        let SavedBody {
            kind,
            mass,
            mass_rule: rule,
            gravity_scale,
            locks,
            damping: [linear_damping, angular_damping],
            ..
        } = *saved;
        let principal =
            Principal { mass, moments: saved.moments.into(), frame: saved.principal_frame.checked()?, rule }
                .checked()?;
        let tuning = Tuning { linear_damping, angular_damping, gravity_scale, locks }.checked()?;
        let record =
            BodyRecord { principal, tuning, reach: 0.0, kind, set_aside: matches!(saved.activity, Activity::SetAside) };
        // An impact or a change of mass can leave a body faster than it could be set to go.
        check::all_finite("a velocity", saved.velocities.as_flattened())?;
        let velocity = Velocity::new(saved.velocities[0].into(), saved.velocities[1].into());
        check::that(kind != BodyKind::Static || velocity.is_zero(), "a static body has a velocity")?;
        self.bodies.put(index, record, saved.placement.checked()?, velocity);
        if let Some(loads) = saved.loads {
            check::all_finite("a force or a torque", loads.as_flattened())?;
            let force = &mut self.bodies.forces[index as usize];
            [force.linear, force.angular] = loads.map(Vec3::from);
            self.bodies.forced.insert(index);
        }
        self.pipeline.add_body(self.bodies.slots.handle(index), kind);
        self.pipeline.set_body_user_data(index, saved.user_data);
        // A body keeps its threshold while it is static.
        self.pipeline.set_force_threshold(index, checked_threshold(saved.force_threshold, BodyKind::Dynamic)?);
        self.pipeline.set_ccd(index, saved.ccd);
        Ok(())
    }

    fn load_activity(&mut self, index: u32, saved: &SavedBody) -> Result<(), Error> {
        match (saved.activity, saved.kind) {
            (Activity::Awake(still_for), kind) => {
                self.wake(index);
                if kind == BodyKind::Dynamic {
                    self.solver.set_still_for(index, check::finite("a time at rest", still_for)?);
                }
            }
            (Activity::Asleep(leader), BodyKind::Dynamic) => {
                let is_sleeper = |body: BodyRef<'_>| body.kind() == BodyKind::Dynamic && body.is_sleeping();
                let leads =
                    leader <= index && self.bodies.slots.is_live(leader) && is_sleeper(BodyRef::new(self, leader));
                check::that(leads, "a sleeping body has no island")?;
                self.solver.wake(index, |_| {});
                self.solver.sleep_in_island(index, leader);
            }
            (Activity::Asleep(_), _) => {}
            (Activity::SetAside, _) => {
                self.solver.wake(index, |_| {});
                self.solver.remove(index);
                self.pipeline.set_enabled(index, false, &self.bodies.placements[index as usize]);
            }
        }
        Ok(())
    }
}
