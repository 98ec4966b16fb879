//! Takes an island's step again if a load fell outside a contact's [support](crate::support), or if one of its trees was too taut for it, or
//! gained or lost energy in it.
//!
//! A tree's cures come in the order of their harm: more inertia against the tension, shorter substeps, and at last a brake on the links.

use carom_core::Placement;
use carom_core::manifold::Manifold;

use super::members::{Members, Results};
use super::spatial::{max, min};
use super::system::System;
use super::tree::TreeResult;
use crate::graph::accuracy::Errors;
use crate::inputs::{Caution, Inputs};
use crate::joint::Joint;
use crate::support::{is_loaded_at_its_edge, widen};
use crate::tuning::{
    BODY_AS_LINKS, FIRST_BRAKE, MAX_JOINT_TRAVEL, MAX_RETRY_SUBSTEPS, MAX_RETRY_WORK, MAX_TREE_ENERGY_ERROR,
    MAX_TREE_REFINEMENT, RETRY_PROGRESS, RETRY_REFINEMENT, SNAP_RATIO, TAUT_ACCELERATION, TREE_RETRIES, WIDENING_TRIES,
};

impl System {
    /// Takes a whole island through a step, and writes its results. Each try starts from the world's `manifolds`.
    pub(super) fn solve_island(
        &mut self,
        inputs: &Inputs<'_>,
        members: Members<'_>,
        (manifolds, joints): (&[Manifold], &[Joint]),
        mut results: Results<'_>,
    ) -> Errors {
        let (mut errors, mut caution) =
            (self.solve_cheaply(inputs, members, joints, results.reborrow()), inputs.caution);
        let (mut widenings, mut tree_tries) = (WIDENING_TRIES, TREE_RETRIES);
        loop {
            if widenings > 0 && widen_supports(inputs, members, results.reborrow()) {
                widenings -= 1;
            } else if let Some(more) = caution.after(inputs, members, results.trees).filter(|_| tree_tries > 0) {
                (caution, tree_tries) = (more, tree_tries - 1);
            } else {
                return errors;
            }
            for (own, &index) in results.manifolds.iter_mut().zip(members.contacts) {
                let Manifold { points, features, triangles, .. } = *own;
                *own = manifolds[index as usize];
                (own.points, own.features, own.triangles) = (points, features, triangles);
            }
            errors = self.solve_cheaply(&Inputs { caution, ..*inputs }, members, joints, results.reborrow());
        }
    }
}

/// Says whether any manifold has been given a new point.
#[inline]
pub(super) fn widen_supports(inputs: &Inputs<'_>, members: Members<'_>, results: Results<'_>) -> bool {
    let link_end = |body: u32| {
        let (index, link) = inputs.articulations.place_of(body)?;
        let tree = &results.trees[members.articulations.binary_search(&index).ok()?];
        tree.bodies.get(inputs.articulations[index].place_among_moving(link)?)
    };
    let end_of = |body: u32| {
        let solved = members.bodies.binary_search(&body).ok().map(|place| &results.bodies[place].solved);
        solved.or_else(|| link_end(body)).map_or(&inputs.placements[body as usize], |solved| &solved.placement)
    };
    let mut is_any = false;
    for (manifold, &index) in results.manifolds.iter_mut().zip(members.contacts) {
        if is_loaded_at_its_edge(manifold) {
            let gap = |place: usize, [first, second]: [&Placement; 2]| manifold.world_point(place, first, second).1;
            let (start, end) = (inputs.placements_of(index), inputs.edges[index as usize].bodies.map(end_of));
            let rises = std::array::from_fn(|place| gap(place, end) - gap(place, start));
            is_any |= widen(inputs, index, manifold, rises).is_some();
        }
    }
    is_any
}

impl Caution {
    /// That of the next try, if this one's results call for another.
    fn after(mut self, inputs: &Inputs<'_>, members: Members<'_>, trees: &[TreeResult]) -> Option<Self> {
        let missed = trees.iter().fold(0.0, |most, own| max(own.missed_tension, most));
        let excess = excess_energy(inputs, members, trees);
        let is_valid = trees.iter().all(|own| own.is_valid);
        let has_gained = excess > 0.0 || !is_valid;
        // If only gains were tried again, the losses would add up. A snap loses energy at any fineness, so the tries end where they stop helping.
        let is_helping = is_valid && (self.least_substeps == 0 || excess.abs() < RETRY_PROGRESS * self.energy_error);
        let ordinary = MAX_TREE_REFINEMENT * inputs.step.settings.substeps;
        let most = match is_helping && excess != 0.0 {
            true => affordable_substeps(inputs, members).max(ordinary),
            false => ordinary.max(self.least_substeps),
        };
        let is_coarse = has_gained || excess < 0.0 && is_helping && trees[0].substeps < most;
        if missed == 0.0 && !is_coarse {
            return None;
        }
        let links = members.articulations.iter().flat_map(|&own| inputs.articulations[own].moving_links());
        let bodies = members.bodies.iter().copied().chain(links.map(|(_, body)| body));
        let mass: f64 = bodies.map(|body| mass_of(inputs, body)).sum();
        if missed > 0.0 {
            let most = max(TAUT_ACCELERATION * mass, 100.0 * self.tension);
            self.tension = max(min(SNAP_RATIO * missed, most), self.tension);
        }
        if is_coarse {
            let taken = trees[0].substeps;
            (self.least_substeps, self.energy_error) = ((RETRY_REFINEMENT * taken).min(most), excess.abs());
            if has_gained && taken >= most {
                self.brake = max(10.0 * self.brake, FIRST_BRAKE * mass);
            }
        }
        Some(self)
    }
}

/// The tip of a whip is so fast that it needs thousands. Only a small island can afford those.
fn affordable_substeps(inputs: &Inputs<'_>, members: Members<'_>) -> u32 {
    let links: usize = members.articulations.iter().map(|&own| inputs.articulations[own].tree.joints().len()).sum();
    let work = links + BODY_AS_LINKS * (members.bodies.len() + members.contacts.len() + members.joints.len());
    let (asked, affordable) = (inputs.step.settings.substeps, (MAX_RETRY_WORK / work.max(1)) as u32);
    affordable.min(MAX_RETRY_SUBSTEPS) / asked * asked
}

fn mass_of(inputs: &Inputs<'_>, body: u32) -> f64 {
    let inverse = f64::from(inputs.masses[body as usize].motion.inverse_mass);
    if inverse > 0.0 { 1.0 / inverse } else { 0.0 }
}

/// What the trees have gained or, if it is negative, lost. It is zero if that is within the ordinary error of a step.
fn excess_energy(inputs: &Inputs<'_>, members: Members<'_>, trees: &[TreeResult]) -> f64 {
    let [gain, leeway, scale] = trees.iter().fold([0.0; 3], |[gain, leeway, scale], TreeResult { energy, .. }| {
        [gain + energy.gain, leeway + energy.leeway, scale + energy.scale]
    });
    // A step's ordinary error goes with the square of how far a joint may move in a substep.
    let coarseness = f64::from(inputs.step.joint_travel / MAX_JOINT_TRAVEL[0]);
    let share = MAX_TREE_ENERGY_ERROR * coarseness * coarseness;
    let of_bodies = members.bodies.iter().map(|&body| {
        let swing = inputs.step.settings.gravity.norm() * inputs.masses[body as usize].motion.reach;
        mass_of(inputs, body) * f64::from(swing + 0.5 * inputs.velocities[body as usize].linear.norm_squared())
    });
    let error = gain.abs() - leeway;
    if error > share * scale && error > share * (scale + of_bodies.sum::<f64>()) { gain } else { 0.0 }
}
