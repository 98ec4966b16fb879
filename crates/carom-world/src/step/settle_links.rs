//! Part of the last phase of a step: the articulations feel the sweep's blows on their links.

use carom_articulation::Vector;
use carom_articulation::spatial::join;
use carom_math::{Real, Vec3};

use super::link_blows::LinkBlow;
use crate::articulation::links::precise_placement;
use crate::world::World;

impl World {
    /// After the bodies have been moved, has the articulations feel the sweep's blows. The sweep moved the links that it struck as
    /// if they were free, so they are put back on their joints.
    pub(super) fn settle_link_blows(&mut self) {
        let mut own = std::mem::take(&mut self.ccd.links);
        let mut blows = std::mem::take(&mut own.blows);
        self.ccd.deflected.sort_unstable_by_key(|own| own.0);
        for blow @ LinkBlow { body, impulse, leaving, .. } in blows.drain(..) {
            let Some(place @ (index, link)) = self.solver.articulations.place_of(body) else { continue };
            let Ok(swept) = self.ccd.deflected.binary_search_by_key(&body, |own| own.0) else { continue };
            let goal =
                precise_placement(&self.ccd.deflected[swept].1).transform_point(&blow.point.cast().into()).coords;
            let point = own.shift(&mut self.solver.articulations[index], link, &blow, goal);
            let (articulation, dynamics) = (&self.solver.articulations[index], &mut own.dynamics);
            dynamics.set_velocities(&articulation.tree, &articulation.state.velocities);
            // Each blow was solved as if it were the only one. Those of one landing would add up to a throw, so each gives no more
            // than is still needed.
            let share = leaving.map_or(1.0, |leaving| {
                let (tree, along) = (&articulation.tree, join(impulse.cast(), Vector::zeros()));
                let needed =
                    (join(leaving.cast(), Vector::zeros()) - dynamics.link_velocity(tree, link, point)).dot(&along);
                let whole = dynamics.impulse_response(tree, (link, point), &along, &mut own.changes).dot(&along);
                (needed / (whole + f64::MIN_POSITIVE)).clamp(0.0, 1.0) as Real
            });
            // A blow that would overflow the articulation is dropped.
            _ = self.strike_link(place, point, [impulse * share, Vec3::zeros()]);
        }
        own.blows = blows;
        own.moved.extend(
            self.ccd.deflected.iter().filter_map(|&(body, ..)| Some(self.solver.articulations.place_of(body)?.0)),
        );
        own.moved.sort_unstable();
        own.moved.dedup();
        own.moved.drain(..).for_each(|index| self.write_links(index, |_, _| {}));
        self.ccd.links = own;
    }
}
