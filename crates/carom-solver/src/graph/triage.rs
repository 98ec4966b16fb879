//! Chooses how each island is solved in a step, from that island's own state.
//!
//! A body is *troubled* if the iterative solver's error there is above its island's tolerance. There are three remedies.
//!
//! - The direct solver takes the *whole* island. That suits a small one, or a structure such as a tower or a chain.
//! - It takes the *regions* round the troubled bodies, if those are few.
//! - The island is *refined*: its substeps are halved, up to five times, and the error falls with their square. That suits a
//!   heap, whose factor is dense and whose contacts keep changing, [rubble](super::rubble), and anything too large to factor.

use carom_core::{BodyKind, DenseSet, NONE, Placement, Velocity};
use carom_math::{Real, max};

use super::accuracy::{Accuracy, tolerance_at_rest};
use super::edges::JointEdge;
use super::heaps::Heaps;
use super::islands::Islands;
use super::rubble::Signs;
use crate::mass::Mass;
use crate::step::stiffening;
use crate::tuning::{
    CALM, FINE_TOLERANCE, GROSS_ERROR, HEAP_TOLERANCE, HYSTERESIS, LOOSE_ALLOWANCE, MAX_HALVINGS, MAX_ITERATIVE_SPIN,
    MAX_SYSTEM, MIDDLING_ISLAND, REGION_ALLOWANCE, SMALL_ISLAND, TANGLE, WHOLE_STRUCTURE_SHARE,
};

const UNITS_OF_A_HALVING: Real = 65_536.0;

/// What the choice goes by. Bodies are named by their index in the list of awake bodies.
pub(crate) struct Symptoms<'a> {
    pub(crate) accuracy: &'a Accuracy,
    pub(crate) heaps: &'a Heaps,
    pub(crate) awake: &'a DenseSet,
    /// These three are by the bodies' own indices.
    pub(crate) masses: &'a [Mass],
    pub(crate) placements: &'a [Placement],
    pub(crate) velocities: &'a [Velocity],
    pub(crate) joints: &'a [JointEdge],
}

/// What is known of one island, and what was chosen for it.
#[derive(Clone, Copy, Debug, Default)]
struct Case {
    /// How many bodies would be troubled after each number of halvings: of those that a region could mend, and of the loose.
    troubled: [[u32; 2]; MAX_HALVINGS + 1],
    /// How many landing bodies need more than each number of halvings.
    landing: [u32; MAX_HALVINGS],
    /// The fewest halvings that leave no loose body with a gross error.
    least: u8,
    /// The sum of its bodies' recent halvings, in whole units so that their order cannot matter, and the rounded mean.
    remembered: u64,
    held: u8,
    signs: Signs,
    halvings: u8,
    is_whole: bool,
    has_regions: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Triage {
    /// At each island's first body. It is empty if no island needs a remedy.
    cases: Vec<Case>,
    /// For each body, whether the direct solver takes its constraints.
    pub(crate) is_chosen: Vec<bool>,
}

impl Triage {
    /// Into how many parts an island's substeps are cut.
    #[inline]
    pub(crate) fn parts(&self, root: u32) -> u32 {
        self.cases.get(root as usize).map_or(1, |case| 1 << case.halvings)
    }

    /// Chooses for every island, and says whether the direct solver has anything to take. `dense` are the first bodies of
    /// the islands that cannot be factored, in rising order. Those that no remedy can mend are added to `capped`.
    pub(crate) fn choose(
        &mut self,
        symptoms: &Symptoms<'_>,
        islands: &Islands,
        dense: &[u32],
        capped: &mut Vec<u32>,
    ) -> bool {
        let (Islands { roots, sizes, joint_ends, .. }, accuracy) = (islands, symptoms.accuracy);
        let mut mechanisms = (joint_ends.iter().zip(symptoms.joints))
            .filter(|&(ends, joint)| ends[0] != NONE && symptoms.needs_direct(joint, *ends))
            .map(|(ends, joint)| (roots[ends[0] as usize], joint.is_driven))
            .peekable();
        self.cases.clear();
        let is_untroubled = accuracy.excess.iter().all(|&excess| excess <= 1.0)
            && accuracy.landing.is_empty()
            && islands.all_links.is_empty();
        if mechanisms.peek().is_none() && is_untroubled && accuracy.torn.is_empty() && accuracy.refined.is_empty() {
            return false;
        }
        self.cases.resize(roots.len(), Case::default());
        for &(root, halvings) in &accuracy.refined {
            self.cases[root as usize].remembered += (halvings * UNITS_OF_A_HALVING) as u64;
        }
        for (root, (case, &size)) in
            (0..).zip(self.cases.iter_mut().zip(sizes)).filter(|(_, (case, _))| case.remembered > 0)
        {
            let mean = (case.remembered / u64::from(size)) as Real / UNITS_OF_A_HALVING;
            case.held = mean.round() as u8;
            accuracy.note_refinement(root, mean - accuracy.halvings_fade);
        }
        self.count(symptoms, islands);
        for &(root, halvings) in &accuracy.landing {
            let case = &mut self.cases[root as usize];
            for (fewer, count) in (0..halvings).zip(&mut case.landing) {
                *count += 1;
                if *count > LOOSE_ALLOWANCE[1] {
                    case.least = case.least.max(fewer + 1);
                }
            }
        }
        // Closing one joint by moving bodies opens the next, so a torn joint takes its whole island.
        let torn = accuracy.torn.iter().copied().filter(|&root| sizes[root as usize] as usize <= MAX_SYSTEM);
        let with_links = islands.all_links.iter().map(|&link| roots[link as usize]);
        let with_links = with_links.filter(|&root| islands.free_bodies(root) <= SMALL_ISLAND);
        for (root, is_firm) in mechanisms.chain(torn.chain(with_links).map(|root| (root, true))) {
            let case = &mut self.cases[root as usize];
            case.is_whole = true;
            // The braking of a passive joint cannot be seen beside the losses in rubble.
            case.signs = if is_firm { Signs::default() } else { case.signs };
        }
        for (root, (case, &size)) in (0..).zip(self.cases.iter_mut().zip(sizes)).filter(|(_, (_, size))| **size > 0) {
            let of_rubble = case.signs.halvings(size, accuracy.allowance([root, NONE]).tolerance, case.held > 0);
            case.is_whole = of_rubble.is_none()
                && (case.is_whole || symptoms.is_whole(islands, root, case))
                && dense.binary_search(&root).is_err();
            if let Some(halvings) = of_rubble {
                accuracy.note_refinement(root, halvings.into());
                case.halvings = halvings.max(case.held);
            } else if !case.is_whole && size > TANGLE {
                let needed = symptoms.needed_halvings(root, size, case);
                capped.extend(needed.is_none().then_some(root));
                case.has_regions = needed.is_some() && size > SMALL_ISLAND;
                case.halvings = needed.unwrap_or(MAX_HALVINGS as u8);
                accuracy.note_refinement(root, case.halvings.into());
                case.halvings = case.halvings.max(case.held);
            }
        }
        let any = self.choose_bodies(symptoms, islands);
        islands.all_links.iter().for_each(|&link| self.is_chosen[link as usize] = true);
        any || !islands.all_links.is_empty()
    }

    /// After the iterative solver's step, chooses the islands that are better solved again whole.
    pub(crate) fn choose_again(&mut self, symptoms: &Symptoms<'_>, islands: &Islands) -> bool {
        self.cases.resize(islands.roots.len(), Case::default());
        self.cases.iter_mut().for_each(|case| *case = Case { held: case.halvings, ..Case::default() });
        self.count(symptoms, islands);
        for (root, case) in (0..).zip(&mut self.cases) {
            let tolerance = || symptoms.accuracy.allowance([root, NONE]).tolerance;
            let is_mended = case.held > 0 && case.signs.is_mended_by(case.held, tolerance());
            case.is_whole = !is_mended && symptoms.is_whole(islands, root, case);
        }
        self.choose_bodies(symptoms, islands)
    }

    fn count(
        &mut self,
        &Symptoms { accuracy, heaps, awake, masses, placements, velocities, .. }: &Symptoms<'_>,
        islands: &Islands,
    ) {
        Signs::read((accuracy, islands), (awake, masses), (placements, velocities), |root, own| {
            let signs = &mut self.cases[root as usize].signs;
            *signs = signs.with(own);
        });
        for (body, &excess) in accuracy.excess.iter().enumerate().filter(|&(_, &excess)| excess > 0.0) {
            let root = islands.roots[body];
            let case = &mut self.cases[root as usize];
            // Some errors are only a request for the direct solver. Shorter substeps would not answer it.
            if excess.is_infinite() {
                case.troubled[0][0] += u32::from(!heaps.is_heap(root));
                continue;
            }
            let (allowance, is_loose) = (accuracy.allowance([root, NONE]), heaps.is_loose(root, body));
            // Each is a multiple of the tolerance.
            let least = if is_loose { HEAP_TOLERANCE / allowance.tolerance } else { 0.0 };
            let (limit, easy) = (max(least, 1.0), max(least / HYSTERESIS, allowance.easy() / allowance.tolerance));
            // Only rubble is refined below this size, and that goes by its own signs.
            for halvings in 0..=if allowance.bodies > TANGLE { MAX_HALVINGS as u8 } else { 0 } {
                let threshold = stiffening(1 << halvings) * if halvings < case.held { easy } else { limit };
                case.troubled[usize::from(halvings)][usize::from(is_loose)] += u32::from(excess > threshold);
                if is_loose && excess > GROSS_ERROR * threshold {
                    case.least = case.least.max(halvings + 1);
                }
            }
        }
    }

    fn choose_bodies(&mut self, Symptoms { accuracy, heaps, .. }: &Symptoms<'_>, islands: &Islands) -> bool {
        self.is_chosen.clear();
        self.is_chosen.extend(islands.roots.iter().zip(&accuracy.excess).enumerate().map(
            |(body, (&root, &excess))| {
                let case = &self.cases[root as usize];
                case.is_whole
                    || case.has_regions && excess > stiffening(1 << case.halvings) && !heaps.is_loose(root, body)
            },
        ));
        self.is_chosen.contains(&true)
    }
}

impl Symptoms<'_> {
    /// Whether a joint of a small island has errors in the iterative solver that are too small to measure, but add up.
    ///
    /// Gaps add up along a chain that hangs from something fixed, and a turning joint is braked a little in every
    /// substep. Beside the losses in a blow, that braking cannot be seen.
    fn needs_direct(&self, joint: &JointEdge, ends: [u32; 2]) -> bool {
        let allowance = self.accuracy.allowance(ends);
        let turns =
            |body: u32| self.velocities[body as usize].angular.norm_squared() > MAX_ITERATIVE_SPIN * MAX_ITERATIVE_SPIN;
        allowance.is_small()
            && (joint.edge.partner != BodyKind::Dynamic
                || joint.is_driven
                || allowance.tolerance <= FINE_TOLERANCE && joint.edge.bodies.into_iter().any(turns))
    }

    fn is_whole(&self, islands: &Islands, root: u32, &Case { troubled: [[troubled, _], ..], held, .. }: &Case) -> bool {
        let size = islands.sizes[root as usize];
        let is_calm = troubled > 0 && self.accuracy.allowance([root, NONE]).tolerance <= CALM * tolerance_at_rest(size);
        if troubled == 0 || size <= SMALL_ISLAND {
            let is_tangle = size > TANGLE && islands.is_mostly_jointed(root) && !is_calm;
            return troubled > 0 && !is_tangle;
        }
        // The border of a region would keep a calm structure trembling.
        let is_spread = size <= MIDDLING_ISLAND || WHOLE_STRUCTURE_SHARE * troubled >= size;
        size as usize <= MAX_SYSTEM
            && held == 0
            && !self.heaps.is_heap(root)
            && (is_calm && is_spread || troubled > self.region_allowance(root, size))
    }

    /// The fewest halvings that leave few enough troubled bodies. A region's cost doubles with each.
    fn needed_halvings(&self, root: u32, size: u32, case: &Case) -> Option<u8> {
        let (allowance, [one_in, least]) = (self.region_allowance(root, size), LOOSE_ALLOWANCE);
        (case.least..=MAX_HALVINGS as u8).find(|&halvings| {
            let [mendable, loose] = case.troubled[usize::from(halvings)];
            mendable <= allowance >> halvings && loose <= (size / one_in).max(least)
        })
    }

    /// How many troubled bodies of an island are few.
    fn region_allowance(&self, root: u32, size: u32) -> u32 {
        let [one_in, least] = REGION_ALLOWANCE;
        (size / one_in).max(if self.heaps.is_heap(root) || size <= SMALL_ISLAND { 0 } else { least })
    }
}
