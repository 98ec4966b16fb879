//! Writing a field. All of it is checked before any of it is written.

use carom_core::{BodyId, BodyKind, Handle, InvalidValue, Material, MaterialId, check};
use carom_math::{Real, Vec3};

use super::read::of_material;
use super::{Field, Rows};
use crate::articulation::checks::{CONTROLS, FORCES, GAINS, MAX_FORCES, VELOCITIES, check_positions};
use crate::articulation::links::{real_mass, tree_inertia};
use crate::body::BodyRef;
use crate::body::inertia::PrincipalInertia;
use crate::error::Error;
use crate::world::World;

fn narrow<const N: usize>(row: &[f64]) -> [Real; N] {
    std::array::from_fn(|axis| row[axis] as Real)
}

impl Field {
    /// Whether it has a row for each body that a call names.
    pub fn is_of_bodies(self) -> bool {
        self.layout().0 == Rows::Bodies
    }

    /// Whether it can be [written](World::write_field).
    pub fn is_writable(self) -> bool {
        let is_result =
            matches!(self, Self::JointAccelerations | Self::JointEfforts | Self::JointWrenches | Self::ContactForces);
        !is_result && !matches!(self.layout().0, Rows::Tendons | Rows::Articulations | Rows::Links)
    }
}

impl World {
    /// Sets a field, as the calls for one body, articulation or material do. A row of a body or a material that is as it was
    /// [read](Self::read_field) is left alone, so a link or a static body may be among the `bodies`.
    ///
    /// # Errors
    /// As for [`check_field`](Self::check_field).
    pub fn write_field(&mut self, field: Field, bodies: &[BodyId], mut values: &[f64]) -> Result<(), Error> {
        self.apply_pending_masses();
        self.check_field(field, bodies, values)?;
        match field.layout() {
            (Rows::Axes, _) if self.gravity() == Vec3::from(narrow(values)) => {}
            (Rows::Axes, _) => self.set_gravity(narrow(values))?,
            (Rows::Materials, _) => {
                for (index, &value) in (0..).zip(values) {
                    let material = material_with(field, self.materials[index as usize], value);
                    self.set_material(MaterialId::from_parts(index, 0), material)?;
                }
            }
            _ if field == Field::Masses => self.write_masses(bodies, values)?,
            (Rows::Bodies, width) => {
                values.chunks_exact(width).zip(bodies).try_for_each(|(row, &id)| self.write_body(field, id, row))?;
            }
            (rows, _) => {
                for index in 0..self.articulations.slots.span() as u32 {
                    if self.articulations.slots.is_live(index) {
                        let (mut own, part);
                        own = self.articulation_mut(self.articulations.slots.handle(index))?;
                        (part, values) = values.split_at(rows.of_articulation(own.get()));
                        match field {
                            Field::JointPositions => own.set_positions(part),
                            Field::JointVelocities => own.set_velocities(part),
                            Field::JointForces => own.set_forces(part),
                            Field::PositionTargets => own.set_position_targets(part),
                            Field::VelocityTargets => own.set_velocity_targets(part),
                            Field::Stiffness => own.set_list(GAINS, part, |command| &mut command.stiffness),
                            Field::Damping => own.set_list(GAINS, part, |command| &mut command.damping),
                            Field::MaxForces => own.set_max_forces(part),
                            _ => own.set_controls(part),
                        }?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Says whether [`write_field`](Self::write_field) would take these values, so that an edit of many worlds can be made whole
    /// or not at all.
    ///
    /// # Errors
    /// If the field is only read, `values` is not of its size, a value is out of range, or a body cannot have its new row.
    pub fn check_field(&self, field: Field, bodies: &[BodyId], mut values: &[f64]) -> Result<(), Error> {
        self.ensure_not_poisoned()?;
        check::that(field.is_writable(), "this field is a result of the step, and can only be read")?;
        self.check_field_length(field, bodies, values)?;
        match field.layout() {
            (Rows::Axes, _) => Ok(check::bounded("gravity", narrow(values).into()).map(drop)?),
            (Rows::Materials, _) => {
                let mut each = self.materials.iter().zip(values);
                Ok(each.try_for_each(|(&own, &value)| material_with(field, own, value).validate())?)
            }
            _ if field == Field::Masses => self.scaled_inertias(bodies, values).map(drop),
            (Rows::Bodies, width) => {
                values.chunks_exact(width).zip(bodies).try_for_each(|(row, &id)| self.check_body_row(field, id, row))
            }
            (rows, _) => self.articulations().try_for_each(|own| {
                let part;
                (part, values) = values.split_at(rows.of_articulation(own));
                let bounds = match field {
                    Field::JointPositions | Field::PositionTargets => return check_positions(own.tree(), part),
                    Field::JointVelocities | Field::VelocityTargets => VELOCITIES,
                    Field::JointForces => FORCES,
                    Field::Stiffness | Field::Damping => GAINS,
                    Field::MaxForces => MAX_FORCES,
                    _ => CONTROLS,
                };
                bounds.check(part, part.len())
            }),
        }
    }

    fn is_unchanged(&self, field: Field, body: BodyRef<'_>, row: &[f64]) -> bool {
        let mut old = [0.0; 4];
        self.read_body(field, body, &mut old);
        row.iter().zip(old).all(|(&new, old)| new == old || new as Real == old as Real && field != Field::Positions)
    }

    fn check_body_row(&self, field: Field, id: BodyId, row: &[f64]) -> Result<(), Error> {
        let (body, vector) = (self.body(id)?, Vec3::from(narrow(row)));
        match field {
            _ if self.is_unchanged(field, body, row) => Ok(()),
            Field::Positions | Field::Rotations => {
                self.ensure_not_link(body.index, "be given a pose")?;
                let is_position = field == Field::Positions;
                let rotation = if is_position { body.rotation().into() } else { narrow::<4>(row).into() };
                Ok(check::pose(if is_position { vector } else { body.position() }, rotation).map(drop)?)
            }
            Field::LinearVelocities | Field::AngularVelocities => {
                self.ensure_not_link(body.index, "be given a velocity")?;
                let [linear, angular] =
                    if field == Field::LinearVelocities { [vector, Vec3::zeros()] } else { [Vec3::zeros(), vector] };
                self.bodies.dynamics[body.index as usize].allowed_velocity(body.kind(), linear, angular).map(drop)
            }
            _ if body.kind() == BodyKind::Dynamic => Ok(check::vector("a force or a torque", vector).map(drop)?),
            _ => Err(Error::WrongKind { what: "a force or a torque", kind: body.kind() }),
        }
    }

    fn write_body(&mut self, field: Field, id: BodyId, row: &[f64]) -> Result<(), Error> {
        if self.is_unchanged(field, self.body(id)?, row) {
            return Ok(());
        }
        let (vector, force) = (Vec3::from(narrow(row)), &mut self.bodies.forces[id.index() as usize]);
        match field {
            Field::Positions => self.body_mut(id)?.set_precise_position([row[0], row[1], row[2]]),
            Field::Rotations => self.body_mut(id)?.set_rotation(narrow::<4>(row)),
            Field::LinearVelocities => self.body_mut(id)?.set_linear_velocity(vector),
            Field::AngularVelocities => self.body_mut(id)?.set_angular_velocity(vector),
            Field::Forces => {
                force.linear = Vec3::zeros();
                self.body_mut(id)?.add_force(vector)
            }
            _ => {
                force.angular = Vec3::zeros();
                self.body_mut(id)?.add_torque(vector)
            }
        }
    }

    /// The new inertia of each body whose mass is to change, and the new tree of each articulation that has such a link.
    fn scaled_inertias(&self, bodies: &[BodyId], masses: &[f64]) -> Result<ScaledInertias, Error> {
        let (mut inertias, mut descriptions) = (Vec::new(), std::collections::BTreeMap::new());
        for (&id, &mass) in bodies.iter().zip(masses) {
            let body = self.body(id)?;
            if self.is_unchanged(Field::Masses, body, &[mass]) {
                continue;
            }
            let old = body.mass().ok_or(Error::WrongKind { what: "a mass", kind: body.kind() })?;
            if real_mass(old) == 0.0 {
                return Err(InvalidValue::Inconsistent("a link with no mass has no inertia to scale").into());
            }
            let inertia = self.bodies.inertia(body.index).with_mass(mass as Real)?;
            if let Some((index, link)) = self.solver.articulations.place_of(body.index) {
                let old = || self.solver.articulations[index].tree.description().clone();
                descriptions.entry(index).or_insert_with(old).links[link].inertia = tree_inertia(&inertia, body.kind());
            }
            inertias.push((body.index, inertia));
        }
        let trees = descriptions.into_iter().map(|(index, own)| Ok((index, carom_articulation::Tree::new(own)?)));
        Ok((inertias, trees.collect::<Result<_, Error>>()?))
    }

    /// Each tree is made once, however many of its links change. No centre of mass moves, so nothing else has to follow.
    fn write_masses(&mut self, bodies: &[BodyId], masses: &[f64]) -> Result<(), Error> {
        let (inertias, trees) = self.scaled_inertias(bodies, masses)?;
        trees.into_iter().for_each(|(index, tree)| self.solver.articulations[index].tree = tree.into());
        for (body, inertia) in inertias {
            self.bodies.dynamics[body as usize].inertia = inertia;
            self.bodies.update_solver_mass(body);
            self.wake(body);
        }
        Ok(())
    }
}

type ScaledInertias = (Vec<(u32, PrincipalInertia)>, Vec<(u32, carom_articulation::Tree)>);

fn material_with(field: Field, material: Material, value: f64) -> Material {
    let (old, value, sticking) = (of_material(field, &material), value as Real, material.get_static_friction());
    match field {
        _ if value == old => material,
        Field::Friction if old > 0.0 => material.dynamic_friction(value).static_friction(value * (sticking / old)),
        Field::Friction => material.friction(value),
        _ => material.restitution(value),
    }
}
