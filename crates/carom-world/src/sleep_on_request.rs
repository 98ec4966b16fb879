//! Sleep that a user asks for.
//!
//! Bodies that touch must sleep and wake as one island, but what a new body touches is not known until a step has looked. So bodies
//! that were put to sleep on request are awake for the next step's detection, and then sleep again with whatever they were found to touch.

use std::collections::BTreeSet;

use carom_core::BodyKind;

use crate::world::World;

impl World {
    pub(crate) fn request_sleep(&mut self, body: u32) {
        if self.bodies.is_awake(body) {
            let (island, may_sleep) = self.island_of(body, &mut BTreeSet::new());
            if may_sleep {
                self.sleep_as_island(&island);
                island.into_iter().for_each(|body| _ = self.bodies.newly_asleep.insert(body));
            }
        }
    }

    /// Before detection. Returns the range that the bodies have in the list of awake ones, which only grows until the solve.
    pub(crate) fn wake_newly_asleep(&mut self) -> std::ops::Range<usize> {
        let first = self.solver.awake_bodies().len();
        if !self.bodies.newly_asleep.members().is_empty() {
            // A saved world does not keep the order of the requests.
            let bodies = BTreeSet::from_iter(self.bodies.newly_asleep.members().iter().copied());
            bodies.into_iter().for_each(|body| self.wake(body));
        }
        first..self.solver.awake_bodies().len()
    }

    /// After the response, puts those bodies to sleep again, unless they touch one that was awake before them.
    pub(crate) fn resume_sleep(&mut self, woken: std::ops::Range<usize>) {
        if woken.is_empty() {
            return;
        }
        let (awake, mut seen) = (self.solver.awake_bodies(), BTreeSet::new());
        let (slept, bodies) = (BTreeSet::from_iter(awake[woken.start..].iter().copied()), awake[woken].to_vec());
        for body in bodies {
            let (island, may_sleep) = self.island_of(body, &mut seen);
            if may_sleep && island.iter().all(|member| slept.contains(member)) {
                // Detection has put their normals in their present frames.
                self.bodies.table.note_solved(&island);
                self.sleep_as_island(&island);
            }
        }
    }

    /// The dynamic bodies, not yet `seen`, that solved contacts, joints and articulations tie to one. Then whether they may sleep.
    fn island_of(&mut self, body: u32, seen: &mut BTreeSet<u32>) -> (Vec<u32>, bool) {
        let Self { pipeline, bodies, solver, .. } = self;
        let (collision, mut island, mut may_sleep) =
            (pipeline.ccd(&bodies.table), Vec::from_iter(seen.insert(body).then_some(body)), true);
        let (mut visited, mut trees) = (0, BTreeSet::new());
        while let Some(&member) = island.get(visited) {
            visited += 1;
            may_sleep &= bodies.dynamics[member as usize].motion.may_sleep;
            let touched = collision.solved_partners(member);
            let joined = solver.acting_joints_of(member).flat_map(|joint| solver.joint(joint).bodies());
            let tree = solver.articulations.place_of(member).filter(|&(index, _)| trees.insert(index));
            let links = tree
                .into_iter()
                .flat_map(|(index, _)| solver.articulations[index].moving_links())
                .map(|(_, link)| link);
            for other in touched.chain(joined).chain(links) {
                match bodies.kind(other) {
                    BodyKind::Dynamic => island.extend((bodies.is_awake(other) && seen.insert(other)).then_some(other)),
                    _ => may_sleep &= bodies.velocity(other).is_zero(),
                }
            }
        }
        (island, may_sleep)
    }
}
