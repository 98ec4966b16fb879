//! Decides how each point or frame moves: by forces, at a steady velocity, or not at all.
//!
//! Nothing moves without an ODE solver. With one, a frame that has a mass is dynamic unless a constraint fixes it. A constraint takes
//! away only its acceleration, so it keeps its velocity, and so does a frame that has no mass.

use std::collections::{BTreeMap, BTreeSet};

use carom_core::BodyKind;
use carom_math::Real;
use carom_solver::LockedAxes;

use super::components::ElementKind;
use super::document::{Document, Element};
use super::topology::topology_of_points;
use crate::error::SceneError;
use crate::model::{BodyDef, Diagnostics};

/// For each `MechanicalObject`, the collision models, masses and constraints that it moves, through mappings too.
pub(super) struct Attachments<'a> {
    models: BTreeMap<usize, Vec<Element<'a>>>,
    masses: BTreeMap<usize, Vec<Element<'a>>>,
    jointed: BTreeSet<usize>,
}

impl<'a> Attachments<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        let mut all = Self { models: BTreeMap::new(), masses: BTreeMap::new(), jointed: BTreeSet::new() };
        for element in document.elements() {
            let (list, state) = match element.kind() {
                ElementKind::CollisionModel(_) => (&mut all.models, element.find_upward(ElementKind::MechanicalObject)),
                ElementKind::Mass => (&mut all.masses, element.sibling(ElementKind::MechanicalObject)),
                ElementKind::BilateralConstraint | ElementKind::SlidingConstraint => {
                    let states = ["object1", "object2"].into_iter().filter_map(|key| jointed_state(element, key).ok());
                    all.jointed.extend(states.flat_map(Element::mapping_chain).map(|state| state.index));
                    continue;
                }
                _ => continue,
            };
            state
                .into_iter()
                .flat_map(Element::mapping_chain)
                .for_each(|state| list.entry(state.index).or_default().push(element));
        }
        all
    }

    pub(super) fn models_of(&self, state: Element<'_>) -> &[Element<'a>] {
        self.models.get(&state.index).map_or(&[], Vec::as_slice)
    }

    pub(super) fn masses_of(&self, state: Element<'_>) -> impl Iterator<Item = Element<'a>> {
        self.masses.get(&state.index).into_iter().flatten().copied()
    }

    /// Whether it is part of the simulation, and not only drawn.
    pub(super) fn is_needed(&self, state: Element<'_>) -> bool {
        self.models.contains_key(&state.index)
            || self.masses.contains_key(&state.index)
            || self.jointed.contains(&state.index)
    }

    /// Whether it has any bodies.
    pub(super) fn has_bodies(&self, state: Element<'_>) -> Result<bool, SceneError> {
        let is_dynamic = self.masses.contains_key(&state.index) && solver_of(state)?.is_some();
        Ok(is_dynamic || self.models.contains_key(&state.index) || self.jointed.contains(&state.index))
    }
}

/// The `MechanicalObject` on one side of a constraint.
pub(super) fn jointed_state<'a>(constraint: Element<'a>, key: &str) -> Result<Element<'a>, SceneError> {
    let state = constraint.linked_state(key, constraint.find_upward(ElementKind::MechanicalObject))?;
    state.ok_or_else(|| constraint.invalid(format_args!("its `{key}` is no MechanicalObject")))
}

/// The solver that moves a `MechanicalObject`. It does not reach through a node that is `sleeping`.
pub(super) fn solver_of(state: Element<'_>) -> Result<Option<Element<'_>>, SceneError> {
    for node in state.ancestors() {
        if node.is_on("sleeping")? {
            break;
        } else if let Some(solver) = node.components().find(|other| other.kind() == ElementKind::OdeSolver) {
            return Ok(Some(solver));
        }
    }
    Ok(None)
}

/// The kind, the velocity and the damping of each of the `count` points or frames of an unmapped `MechanicalObject`.
///
/// `stops_fixed` says whether the animation loop is one that takes the velocity from what is fixed.
pub(super) fn motions(
    state: Element<'_>,
    count: usize,
    (has_mass, stops_fixed): (bool, bool),
    diagnostics: &mut Diagnostics,
) -> Result<impl Iterator<Item = BodyDef> + use<>, SceneError> {
    let (velocities, solver) = (velocities(state, count, diagnostics)?, solver_of(state)?);
    let mut kinds = vec![
        if solver.is_none() {
            BodyKind::Static
        } else if has_mass {
            BodyKind::Dynamic
        } else {
            BodyKind::Kinematic
        };
        count
    ];
    for constraint in state.node().components().filter(|other| other.kind() == ElementKind::FixedConstraint) {
        let stops = stops_fixed || constraint.is_on("activate_projectVelocity")?;
        // A blank list is an empty one, and not the default.
        let fixed = match (constraint.is_on("fixAll")?, constraint.attributes().find(|(key, _)| *key == "indices")) {
            (true, _) => (0..count as u32).collect(),
            (false, Some(_)) => constraint.indices("indices", count)?,
            (false, None) => vec![0],
        };
        for index in fixed {
            let kind = &mut kinds[index as usize];
            *kind = if stops || *kind == BodyKind::Static { BodyKind::Static } else { BodyKind::Kinematic };
        }
    }
    let has_velocity =
        |kind| kinds.iter().zip(&velocities).any(|(&own, &velocity)| own == kind && velocity != [0.0; 6]);
    if has_velocity(BodyKind::Static) {
        let reason = match solver {
            None => "no solver moves it",
            Some(_) if stops_fixed => "under this animation loop SOFA stops what is fixed",
            Some(_) => "`activate_projectVelocity` stops what is fixed",
        };
        state.warn(diagnostics, format_args!("{reason}, so a `velocity` has no effect"));
    }
    let rate = |key| solver.map_or(Ok(0.0), |solver| solver.non_negative(key, 0.0));
    let (decay, damping) = (rate("vdamping")?, rate("rayleighMass")? + rate("vdamping")?);
    if let Some(solver) = solver.filter(|_| kinds.contains(&BodyKind::Dynamic) || has_velocity(BodyKind::Kinematic)) {
        if solver.tag().starts_with("Static") || solver.tag().starts_with("DampVelocity") {
            return Err(solver.unsupported("it does not follow bodies through time, as Carom does"));
        } else if decay > 0.0 && has_velocity(BodyKind::Kinematic) {
            return Err(solver.unsupported(
                "its `vdamping` would slow a frame that is fixed or has no mass, which is not supported",
            ));
        }
    }
    let (line, locks) = (state.line(), if state.is_rigid()? { LockedAxes::empty() } else { LockedAxes::ANGULAR });
    Ok(kinds.into_iter().zip(velocities).map(move |(kind, velocity @ [x, y, z, angular_velocity @ ..])| {
        let moving = BodyDef { line, kind, linear_velocity: [x, y, z], angular_velocity, ..BodyDef::default() };
        match kind {
            BodyKind::Dynamic => {
                BodyDef { linear_damping: damping, angular_damping: damping, locked_axes: locks, ..moving }
            }
            BodyKind::Kinematic if velocity != [0.0; 6] => moving,
            _ => BodyDef { line, kind: BodyKind::Static, ..BodyDef::default() },
        }
    }))
}

/// Linear and then angular. SOFA pads the list with zeros, unless it has one row and the points come from a topology.
fn velocities(state: Element<'_>, count: usize, diagnostics: &mut Diagnostics) -> Result<Vec<[Real; 6]>, SceneError> {
    let mut rows = match state.is_rigid()? {
        true => state.rows("velocity")?,
        false => state.rows("velocity")?.into_iter().map(|[x, y, z]| [x, y, z, 0.0, 0.0, 0.0]).collect(),
    };
    let padding = match rows[..] {
        [only] if topology_of_points(state)?.is_some() => only,
        [.., last] if rows.len() < count && last != [0.0; 6] => {
            let given = rows.len();
            state.warn(
                diagnostics,
                format_args!("`velocity` is for {given} of its {count} points; as in SOFA, the rest start at rest"),
            );
            [0.0; 6]
        }
        _ => [0.0; 6],
    };
    rows.resize(count, padding);
    Ok(rows)
}
