//! Saving and loading bodies, with their shapes and their sleep.

use carom_core::{BodyKind, DenseSet, Handle, InvalidValue, Velocity, check};
use carom_geometry::Geometry;
use carom_math::{Pose, Real};
use carom_pipeline::{BodyTable, ColliderSet};
use carom_save::format2 as file;
use carom_solver::{BodyMemory, LockedAxes};

use super::common::{
    SavedEnum, load_handles, load_placement, load_pose, load_rotation, save_placement, save_pose, saved_enum,
};
use super::geometry::{GeometryList, load_geometries};
use crate::body::BodyRef;
use crate::body::inertia::ShapeMass;
use crate::body::inertia::{MassRule, MassSource, PrincipalInertia};
use crate::body::store::{BodyDynamics, MotionSettings, checked_force_threshold};
use crate::error::Error;
use crate::shape::record::ShapeRecord;
use crate::world::World;

/// In rad/s. The square of the turn in the longest step is still finite.
const MAX_KINEMATIC_SPIN: Real = 1e15;

saved_enum!(BodyKind => file::BodyKind { Static => Static, Kinematic => Kinematic, Dynamic => Dynamic, });
saved_enum!(MassRule => file::MassSource { Densities => Densities, Total => Total, Given => Given, });

impl World {
    pub(super) fn save_bodies(&self, geometries: &mut GeometryList) -> Result<Vec<file::Body>, InvalidValue> {
        let island_leaders = self.solver.island_leaders();
        self.bodies().map(|body| self.save_body(body, &island_leaders, geometries)).collect()
    }

    fn save_body(
        &self,
        body: BodyRef<'_>,
        island_leaders: &[u32],
        geometries: &mut GeometryList,
    ) -> Result<file::Body, InvalidValue> {
        let index = body.index;
        let (BodyDynamics { inertia, motion, is_known_asleep, carried, .. }, force) =
            (self.bodies.dynamics[index as usize], self.bodies.forces[index as usize]);
        let activity = match (self.bodies.is_awake(index), body.kind() == BodyKind::Dynamic) {
            _ if body.is_set_aside() => file::Activity::SetAside,
            _ if !body.is_enabled() => file::Activity::Disabled,
            (true, true) => file::Activity::Awake(self.solver.still_for(index)),
            (true, false) => file::Activity::Awake(0.0),
            (false, true) => file::Activity::Asleep(island_leaders[index as usize]),
            (false, false) => file::Activity::Asleep(index),
        };
        let applied_force = file::AppliedForce {
            force: force.linear.into(),
            torque: force.angular.into(),
            carried_mass: carried.0,
            carried_moments: carried.1.into(),
        };
        let shapes = self.pipeline.colliders.of_body(index).map(|shape| self.save_shape(shape, geometries));
        let solved_rotation = Some(self.bodies.table.solved_rotations[index as usize].coords)
            .filter(|&solved| solved != self.bodies.placement(index).rotation.coords);
        Ok(file::Body {
            kind: body.kind().save()?,
            activity,
            pose: save_placement(self.bodies.placement(index)),
            linear_velocity: body.linear_velocity().into(),
            angular_velocity: body.angular_velocity().into(),
            applied_force: self.bodies.forced.contains(index).then_some(applied_force),
            mass: inertia.mass,
            principal_inertia: inertia.moments.into(),
            principal_frame: save_pose(inertia.frame),
            mass_source: inertia.rule.save()?,
            linear_damping: motion.linear_damping,
            angular_damping: motion.angular_damping,
            gravity_scale: motion.gravity_scale,
            locked_axes: file::LockedAxes::from_bits_truncate(motion.locks.bits()),
            force_threshold: body.force_threshold(),
            max_linear_speed: motion.max_speeds[0],
            max_angular_speed: motion.max_speeds[1],
            may_sleep: motion.may_sleep,
            is_newly_asleep: self.bodies.newly_asleep.contains(index),
            has_sleep_event: is_known_asleep != (body.kind() == BodyKind::Dynamic && body.is_sleeping()),
            solved_rotation: solved_rotation.map(Into::into),
            ccd: body.has_ccd(),
            user_data: body.user_data(),
            shapes: shapes.collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn save_body_states(&self) -> Vec<file::BodyState> {
        let state = |BodyMemory { anchor, error, blow, looseness, is_torn, halvings }| {
            let anchor = anchor.filter(|_| self.settings.solver.sleep_speed.is_none());
            file::BodyState { anchor: anchor.as_ref().map(save_placement), error, blow, looseness, is_torn, halvings }
        };
        let memory =
            |body: BodyRef<'_>| (body.kind() == BodyKind::Dynamic).then(|| self.solver.body_memory(body.index));
        self.bodies().map(|body| memory(body).map(state).unwrap_or_default()).collect()
    }

    pub(super) fn load_body_states(&mut self, states: &[file::BodyState]) -> Result<(), Error> {
        for (id, state) in self.bodies.table.handles().iter().zip(states) {
            if self.bodies.kind(id.index()) == BodyKind::Dynamic {
                let memory = BodyMemory {
                    anchor: state.anchor.map(load_placement).transpose()?,
                    error: check::non_negative("a body's error", state.error)?,
                    blow: check::within("a body's tolerance", state.blow, 0.0, 1.0)?,
                    looseness: check::within("a body's looseness", state.looseness, 0.0, 100.0)?,
                    is_torn: state.is_torn,
                    halvings: check::non_negative("a body's halvings", state.halvings)?,
                };
                self.solver.set_body_memory(id.index(), memory);
            }
        }
        Ok(())
    }

    /// Gives a world that has only its materials its bodies and shapes.
    pub(super) fn load_bodies(&mut self, saved: &file::World, template: &[Option<Geometry>]) -> Result<(), Error> {
        let shape_count = saved.bodies.iter().map(|body| body.shapes.len()).sum();
        self.bodies.table = BodyTable::with_handles(load_handles(&saved.body_handles, saved.bodies.len())?);
        self.pipeline.colliders = ColliderSet::with_handles(load_handles(&saved.shape_handles, shape_count)?);
        // A vacant place needs a record too, since a new shape may be given any of them.
        let vacant = ShapeRecord { pose: Pose::identity(), density: 0.0 };
        self.shapes = vec![vacant; self.pipeline.colliders.handles().span()].into();
        let geometries = load_geometries(&saved.geometries)?;
        let vacant_inertia = PrincipalInertia::new(MassSource::Densities, ShapeMass::ZERO)?;
        let (mut bodies, mut loaded_shapes) = (saved.bodies.iter(), DenseSet::default());
        for index in 0..self.bodies.handles().span() as u32 {
            let Some(body) = self.bodies.handles().is_live(index).then(|| bodies.next()).flatten() else {
                self.bodies.put_dynamics(index, BodyDynamics::new(vacant_inertia, MotionSettings::default()));
                continue;
            };
            self.load_body(index, body)?;
            self.load_activity(index, body.activity)?;
            self.bodies.table.note_if_fixed(index);
            let is_asleep = self.bodies.kind(index) == BodyKind::Dynamic && BodyRef::new(self, index).is_sleeping();
            self.bodies.dynamics[index as usize].is_known_asleep = is_asleep != body.has_sleep_event;
            if body.has_sleep_event {
                self.bodies.stirred.insert(index);
            }
            if body.is_newly_asleep && is_asleep {
                self.bodies.newly_asleep.insert(index);
            }
            for shape in &body.shapes {
                let is_new =
                    self.pipeline.colliders.handles().is_live(shape.index) && loaded_shapes.insert(shape.index);
                check::that(is_new, "a shape has no handle of its own")?;
                self.load_shape(index, shape, &geometries, template)?;
            }
            self.update_reach(index);
        }
        Ok(())
    }

    fn load_body(&mut self, index: u32, saved: &file::Body) -> Result<(), Error> {
        let inertia = PrincipalInertia {
            mass: saved.mass,
            moments: saved.principal_inertia.into(),
            frame: load_pose(saved.principal_frame)?,
            rule: MassRule::load(saved.mass_source),
        };
        let motion = MotionSettings {
            linear_damping: saved.linear_damping,
            angular_damping: saved.angular_damping,
            gravity_scale: saved.gravity_scale,
            locks: LockedAxes::from_bits_truncate(saved.locked_axes.bits()),
            max_speeds: [saved.max_linear_speed, saved.max_angular_speed],
            may_sleep: saved.may_sleep,
        };
        self.bodies.put_dynamics(index, BodyDynamics::new(inertia.checked()?, motion.checked()?));
        if let Some(file::AppliedForce { force, torque, carried_mass, carried_moments: [x, y, z] }) =
            saved.applied_force
        {
            [carried_mass, x, y, z]
                .into_iter()
                .try_for_each(|part| check::within("a carried load", part, 0.0, 1e30).map(drop))?;
            self.bodies.dynamics[index as usize].carried = (carried_mass, [x, y, z].into());
            check::all_finite("a force or a torque", [force, torque].as_flattened())?;
            let applied = &mut self.bodies.forces[index as usize];
            (applied.linear, applied.angular) = (force.into(), torque.into());
            self.bodies.forced.insert(index);
        }

        // An impact or a change of mass can leave a body faster than it could be set to go, so any finite speed will
        // do.
        check::all_finite("a velocity", [saved.linear_velocity, saved.angular_velocity].as_flattened())?;
        let (kind, velocity) =
            (BodyKind::load(saved.kind), Velocity::new(saved.linear_velocity.into(), saved.angular_velocity.into()));
        check::that(kind != BodyKind::Static || velocity.is_zero(), "a static body has a velocity")?;
        // A step sets aside a dynamic body that is too fast, but turns a kinematic one as it is told.
        let can_turn = kind != BodyKind::Kinematic || velocity.angular.amax() <= MAX_KINEMATIC_SPIN;
        check::that(can_turn, "a kinematic body spins too fast")?;
        // A body that has been made static keeps its threshold, though it could not be given one.
        let threshold = checked_force_threshold(saved.force_threshold, BodyKind::Dynamic)?;
        let (id, placement) = (self.bodies.handles().handle(index), load_placement(saved.pose)?);
        let mut editor = self.edit_bodies();
        editor.put(id, kind, placement, velocity);
        editor.set_user_data(index, saved.user_data);
        editor.set_force_threshold(index, threshold);
        editor.set_ccd(index, saved.ccd);
        if let Some(rotation) = saved.solved_rotation {
            self.bodies.table.solved_rotations[index as usize] = load_rotation(rotation)?;
        }
        Ok(())
    }

    fn load_activity(&mut self, index: u32, activity: file::Activity) -> Result<(), InvalidValue> {
        match activity {
            file::Activity::Awake(still_for) => self.restore_awake(index, check::finite("a time at rest", still_for)?),
            file::Activity::Asleep(leader) if self.bodies.kind(index) == BodyKind::Dynamic => {
                let sleeps = |body: BodyRef<'_>| body.kind() == BodyKind::Dynamic && body.is_sleeping();
                let leads =
                    leader <= index && self.bodies.handles().is_live(leader) && sleeps(BodyRef::new(self, leader));
                check::that(leads, "a sleeping body has no island")?;
                self.restore_asleep(index, leader);
            }
            file::Activity::Asleep(_) => {}
            file::Activity::SetAside => self.restore_absent(index, false),
            file::Activity::Disabled => self.restore_absent(index, true),
        }
        Ok(())
    }
}
