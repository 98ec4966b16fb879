//! Saving and loading joints, with their loads, their pending events and the pins of sticking contacts.

use carom_core::{Handle, InvalidValue, JointId, Slots, Stick, check};
use carom_events::{JointEnding, JointEvent};
use carom_save::format2 as file;
use carom_solver::JointLoads;

use super::common::{
    SavedEnum, load_handle, load_handles, load_placement, load_tag, save_handle, save_placement, save_tag, saved_enum,
};
use crate::error::Error;
use crate::joint::axes::JointAxes;
use crate::joint::store::{JointRecord, Pin};
use crate::joint::{Freedom, JointAxis, JointKind, Motor, Spring};
use crate::world::World;

saved_enum!(JointKind => file::JointKind {
    Fixed => Fixed, Spherical => Spherical, Revolute => Revolute, Prismatic => Prismatic, Distance => Distance,
    SixAxis => SixAxis,
});
saved_enum!(JointAxis => file::JointAxis { X => X, Y => Y, Z => Z, Twist => Twist, SwingY => SwingY, SwingZ => SwingZ, });
saved_enum!(JointEnding => file::JointEnding { Broke => Broke, BodyRemoved => BodyRemoved, .. });

impl World {
    pub(super) fn save_joints(&self) -> Result<(Vec<file::Joint>, Vec<file::JointState>), InvalidValue> {
        self.joints.slots.iter().map(|id| self.save_joint(id.index())).collect()
    }

    fn save_joint(&self, index: u32) -> Result<(file::Joint, file::JointState), InvalidValue> {
        let (record, constraint) = (&self.joints.records[index as usize], self.solver.joint(index));
        let [break_force, break_torque] = constraint.break_thresholds().map(|limit| limit.is_finite().then_some(limit));
        let (loads, (colour, serial)) = (constraint.loads(), self.solver.joint_colour(index));
        let joint = file::Joint {
            kind: record.axes.kind.save()?,
            bodies: record.bodies.map(save_handle),
            local_frames: record.frames.each_ref().map(save_placement),
            freedoms: record.axes.freedoms.iter().map(save_freedom).collect::<Result<_, _>>()?,
            cone: record.axes.cone,
            length: record.axes.length,
            break_force,
            break_torque,
            collide: record.collide,
            enabled: record.enabled,
            user_data: record.user_data,
            force: loads.force,
            torque: loads.torque,
            motor_forces: loads.mean_motor_forces,
            twist_angle: loads.twist_angle,
            twist_turns: loads.twist_turns,
        };
        let axes = loads.axes.iter().map(|&[limit_force, spring_force, motor_force, motor_target_speed]| {
            file::AxisState { limit_force, spring_force, motor_force, motor_target_speed }
        });
        let colour = file::Colour { colour, serial };
        Ok((joint, file::JointState { colour, locked_forces: loads.locked_forces, axes: axes.collect() }))
    }

    pub(super) fn save_pins(&self) -> Result<Vec<file::Pin>, InvalidValue> {
        let save = |pin: &Pin| {
            Ok(file::Pin {
                shapes: pin.shapes.map(save_handle),
                joint: save_handle(pin.joint),
                stick: pin.stick.save()?,
            })
        };
        self.joints.pins.iter().map(save).collect()
    }

    pub(super) fn save_joint_events(&self) -> Result<Vec<file::JointEvent>, InvalidValue> {
        let save = |event: &JointEvent| {
            Ok(file::JointEvent {
                joint: save_tag(event.joint()),
                bodies: event.bodies().map(save_tag),
                ending: event.ending().save()?,
                force: event.force().into(),
                torque: event.torque().into(),
            })
        };
        self.joints.removal_events.iter().map(save).collect()
    }

    /// Gives a world that has its bodies its joints. It wakes nothing.
    pub(super) fn load_joints(&mut self, saved: &file::World, state: Option<&file::SolverState>) -> Result<(), Error> {
        let slots: Slots<JointId> = load_handles(&saved.joint_handles, saved.joints.len())?;
        for (position, (id, joint)) in slots.iter().zip(&saved.joints).enumerate() {
            self.load_joint(id.index(), joint, state.and_then(|state| state.joints.get(position)))?;
        }
        self.joints.slots = slots;
        self.joints.removal_events = saved.pending.joint_events.iter().map(load_event).collect::<Result<_, _>>()?;
        self.joints.pins.extend(saved.pins.iter().map(|pin| Pin {
            shapes: pin.shapes.map(load_handle),
            joint: load_handle(pin.joint),
            stick: Stick::load(pin.stick),
        }));
        Ok(check::that(self.joints.pins.is_sorted_by(|a, b| a.shapes < b.shapes), "the pins are out of order")?)
    }

    fn load_joint(&mut self, index: u32, saved: &file::Joint, state: Option<&file::JointState>) -> Result<(), Error> {
        let bodies = saved.bodies.map(load_handle);
        if self.body_index(bodies[0])? == self.body_index(bodies[1])? {
            return Err(Error::JoinedToItself(bodies[0]));
        }
        let mut axes = JointAxes::new(JointKind::load(saved.kind));
        (axes.cone, axes.length) = (saved.cone, check::non_negative("a joint's length", saved.length)?);
        for freedom in &saved.freedoms {
            axes.set(JointAxis::load(freedom.axis), Some(load_freedom(freedom)));
        }
        let frames = [load_placement(saved.local_frames[0])?, load_placement(saved.local_frames[1])?];
        let record = JointRecord {
            bodies,
            frames,
            axes,
            collide: saved.collide,
            enabled: saved.enabled,
            user_data: saved.user_data,
        };
        let mut constraint = self.make_constraint(&record, [saved.break_force, saved.break_torque])?;
        let axes = state.iter().flat_map(|state| &state.axes);
        constraint.set_loads(&JointLoads {
            force: saved.force,
            torque: saved.torque,
            mean_motor_forces: saved.motor_forces,
            twist_angle: saved.twist_angle,
            twist_turns: saved.twist_turns,
            locked_forces: state.map(|state| state.locked_forces).unwrap_or_default(),
            axes: axes
                .map(|axis| [axis.limit_force, axis.spring_force, axis.motor_force, axis.motor_target_speed])
                .collect(),
        })?;
        self.put_joint(index, record, constraint);
        Ok(())
    }

    /// Restores the order in which the joints are solved.
    pub(super) fn load_joint_colours(&mut self, state: &file::SolverState) {
        let mut by_index = vec![(0, 0); self.joints.slots.span()];
        for (id, joint) in self.joints.slots.iter().zip(&state.joints) {
            by_index[id.index() as usize] = (joint.colour.colour, joint.colour.serial);
        }
        self.solver.recolour_joints(|index| by_index[index as usize]);
    }
}

fn save_freedom(
    &(axis, Freedom { limits, spring, motor }): &(JointAxis, Freedom),
) -> Result<file::Freedom, InvalidValue> {
    let spring = spring.map(|Spring { stiffness, damping, rest }| file::Spring { stiffness, damping, rest });
    let motor = motor.map(|Motor { position, velocity, max_force, max_speed, gains }| file::Motor {
        position,
        velocity,
        max_force,
        max_speed,
        gains,
    });
    Ok(file::Freedom { axis: axis.save()?, limits, spring, motor })
}

/// Its values are checked when the joint's constraint is made.
fn load_freedom(&file::Freedom { limits, spring, motor, .. }: &file::Freedom) -> Freedom {
    let spring = spring.map(|file::Spring { stiffness, damping, rest }| Spring { stiffness, damping, rest });
    let motor = motor.map(|file::Motor { position, velocity, max_force, max_speed, gains }| Motor {
        position,
        velocity,
        max_force,
        max_speed,
        gains,
    });
    Freedom { limits, spring, motor }
}

fn load_event(saved: &file::JointEvent) -> Result<JointEvent, InvalidValue> {
    check::all_finite("a joint's load", [saved.force, saved.torque].as_flattened())?;
    let (joint, bodies, ending) = (load_tag(saved.joint), saved.bodies.map(load_tag), JointEnding::load(saved.ending));
    Ok(JointEvent::new(joint, bodies, ending, saved.force.into(), saved.torque.into()))
}
