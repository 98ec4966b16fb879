//! Reading a field.

use carom_core::{BodyId, Material};
use carom_math::Real;

use super::{Field, Rows, centroidal};
use crate::articulation::ArticulationRef;
use crate::articulation::links::real_mass;
use crate::body::BodyRef;
use crate::error::Error;
use crate::world::World;

pub(super) fn widen<'a>(row: &mut [f64], values: impl IntoIterator<Item = &'a Real>) {
    row.iter_mut().zip(values).for_each(|(slot, &value)| *slot = value.into());
}

impl World {
    /// Copies a field into `values`. `bodies` are the rows of a field of bodies, and any other field ignores them.
    ///
    /// ```
    /// # use carom_world::{Body, Field, Shape, World};
    /// let mut world = World::new();
    /// let ball = world.add_body(Body::dynamic().shape(Shape::sphere(1.0)))?;
    /// world.write_field(Field::LinearVelocities, &[ball], &[2.0, 0.0, 0.0])?;
    /// world.step(0.5)?;
    /// let mut position = [0.0; 3];
    /// world.read_field(Field::Positions, &[ball], &mut position)?;
    /// assert_eq!(position[0], 1.0);
    /// # Ok::<(), carom_world::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `values` is not of the field's [size](Self::field_shape), or a body is not in this world.
    pub fn read_field(&self, field: Field, bodies: &[BodyId], mut values: &mut [f64]) -> Result<(), Error> {
        self.check_field_length(field, bodies, values)?;
        match field.layout() {
            (Rows::Axes, _) => widen(values, &self.gravity()),
            (Rows::Materials, _) => {
                values.iter_mut().zip(&self.materials).for_each(|(slot, own)| *slot = of_material(field, own).into());
            }
            (Rows::Bodies, width) => {
                for (row, &id) in values.chunks_exact_mut(width).zip(bodies) {
                    self.read_body(field, self.body(id)?, row);
                }
            }
            (rows, width) => {
                for own in self.articulations() {
                    let part;
                    (part, values) = values.split_at_mut(rows.of_articulation(own) * width);
                    read_articulation(field, own, part)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn read_body(&self, field: Field, body: BodyRef<'_>, row: &mut [f64]) {
        match field {
            Field::Positions => row[..3].copy_from_slice(body.precise_position().as_slice()),
            Field::Rotations => widen(row, &body.rotation().coords),
            Field::LinearVelocities => widen(row, &body.linear_velocity()),
            Field::AngularVelocities => widen(row, &body.angular_velocity()),
            Field::ContactForces => widen(row, &body.contact_force()),
            Field::Forces => widen(row, &self.bodies.forces[body.index as usize].linear),
            Field::Torques => widen(row, &self.bodies.forces[body.index as usize].angular),
            _ => row[0] = body.mass().map_or(0.0, real_mass).into(),
        }
    }
}

pub(super) fn of_material(field: Field, material: &Material) -> Real {
    if field == Field::Friction { material.get_dynamic_friction() } else { material.get_restitution() }
}

fn read_articulation(field: Field, own: ArticulationRef<'_>, values: &mut [f64]) -> Result<(), Error> {
    let (command, tree) = (&own.inner().command, own.tree());
    values.copy_from_slice(match field {
        Field::JointPositions => own.positions(),
        Field::JointVelocities => own.velocities(),
        Field::JointAccelerations => own.accelerations(),
        Field::JointEfforts => own.efforts(),
        Field::JointForces => &command.forces,
        Field::PositionTargets => &command.position_targets,
        Field::VelocityTargets => &command.velocity_targets,
        Field::Stiffness => &command.stiffness,
        Field::Damping => &command.damping,
        Field::MaxForces => &command.max_forces,
        Field::Controls => &command.controls,
        Field::JointWrenches => {
            let dynamics = own.dynamics();
            for (joint, row) in values.chunks_exact_mut(6).enumerate() {
                widen(row, dynamics.joint_wrench(joint)?.iter().flatten());
            }
            return Ok(());
        }
        Field::TendonLengths | Field::TendonVelocities => {
            let value = |degree: usize| match field {
                Field::TendonLengths => {
                    own.positions()[tree.joints()[tree.nodes()[degree + 1].joint].positions().start]
                }
                _ => own.velocities()[degree],
            };
            for (sum, terms) in values.iter_mut().zip(tree.tendon_terms()) {
                *sum = terms.iter().map(|&(degree, weight)| weight * value(degree)).sum();
            }
            return Ok(());
        }
        _ => {
            centroidal::read(field, own, values);
            return Ok(());
        }
    });
    Ok(())
}
