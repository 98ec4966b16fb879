//! One step of one group of islands, from loading its bodies to storing its impulses.

use std::ops::Range;

use carom_core::manifold::{ConstraintEdge, Manifold};
use carom_core::{Placement, Velocity};
use carom_math::Real;
use carom_simd::{LANES, Lanes};
use carom_tasks::{Executor, Split, for_each, reserve_total};

use crate::body::{self, Constants, Mobility, Outcome, Pack};
use crate::contact::{ContactRoom, ContactStages};
use crate::crowding::Crowding;
use crate::joint::{JointEdge, JointRoom, JointStages};
use crate::plan::Plan;
use crate::room::{Demand, room};
use crate::schedule::Schedule;
use crate::settings::Step;
use crate::sharing::Loan;
use crate::{Force, Joint, Mass};

/// Packs of bodies in a block, when they are loaded or finished.
const PACK_GRAIN: usize = 16;
/// Packs of bodies in a block, when they are integrated.
const INTEGRATION_GRAIN: usize = 64;

/// What every group reads.
pub(crate) struct Inputs<'a> {
    pub(crate) step: &'a Step,
    pub(crate) placements: &'a [Placement],
    pub(crate) velocities: &'a [Velocity],
    pub(crate) masses: &'a [Mass],
    pub(crate) forces: &'a [Force],
    pub(crate) links: &'a [ConstraintEdge],
    pub(crate) joint_links: &'a [JointEdge],
    pub(crate) crowding: &'a Crowding,
    pub(crate) plan: &'a Plan,
    pub(crate) contacts: &'a Schedule,
    pub(crate) joints: &'a Schedule,
}

/// The rows of one group. See [`crate::body`] for what they hold.
#[derive(Debug, Default)]
pub(crate) struct Workspace {
    velocity: Vec<Pack>,
    travel: Vec<Pack>,
    carried: Vec<Pack>,
    constants: Vec<Constants>,
    mobility: Vec<[Mobility; LANES]>,
    contacts: ContactRoom,
    joints: JointRoom,
}

impl Workspace {
    pub(crate) fn reserve(&mut self, demand @ Demand { packs, .. }: Demand) {
        for rows in [&mut self.velocity, &mut self.travel, &mut self.carried] {
            reserve_total(rows, packs);
        }
        reserve_total(&mut self.constants, packs);
        reserve_total(&mut self.mobility, packs);
        self.contacts.reserve(demand.contact_batches);
        self.joints.reserve(demand);
    }
}

/// Consecutive groups, with their own manifolds, joints and outcomes.
pub(crate) struct Groups<'a> {
    inputs: &'a Inputs<'a>,
    groups: Range<usize>,
    manifolds: Loan<'a, Manifold, LANES>,
    joints: Loan<'a, Joint, LANES>,
    outcomes: &'a mut [[Outcome; LANES]],
}

impl Split for Groups<'_> {
    fn size(&self) -> usize {
        self.groups.len()
    }

    fn cut(self, count: usize) -> (Self, Self) {
        let (inputs, (front, back)) = (self.inputs, self.groups.cut(count));
        let batches = |schedule: &Schedule| schedule.spans[front.clone()].iter().map(|span| span.batches.len()).sum();
        let (manifolds, joints) =
            (self.manifolds.cut(batches(inputs.contacts)), self.joints.cut(batches(inputs.joints)));
        let outcomes =
            self.outcomes.split_at_mut(inputs.plan.groups[front.clone()].iter().map(|group| group.packs.len()).sum());
        (
            Self { inputs, groups: front, manifolds: manifolds.0, joints: joints.0, outcomes: outcomes.0 },
            Self { inputs, groups: back, manifolds: manifolds.1, joints: joints.1, outcomes: outcomes.1 },
        )
    }
}

impl<'a> Groups<'a> {
    pub(crate) fn new(
        inputs: &'a Inputs<'a>,
        manifolds: &'a mut [Manifold],
        joints: &'a mut [Joint],
        outcomes: &'a mut [[Outcome; LANES]],
    ) -> Self {
        let (manifolds, joints) = (inputs.contacts.items.lend(0, manifolds), inputs.joints.items.lend(0, joints));
        Self { inputs, groups: 0..inputs.plan.groups.len(), manifolds, joints, outcomes }
    }

    pub(crate) fn large_and_small(self) -> (Self, Self) {
        self.cut(1)
    }

    pub(crate) fn solve(mut self, executor: &dyn Executor, workspace: &mut Workspace) {
        while !self.groups.is_empty() {
            let (first, rest) = self.cut(1);
            first.solve_one(executor, workspace);
            self = rest;
        }
    }

    fn solve_one(self, executor: &dyn Executor, workspace: &mut Workspace) {
        let (inputs, step, group) = (self.inputs, self.inputs.step, self.groups.start);
        let bodies = &inputs.plan.bodies[inputs.plan.groups[group].packs.clone()];
        let [velocity, travel, carried] = [&mut workspace.velocity, &mut workspace.travel, &mut workspace.carried]
            .map(|rows| room(rows, bodies.len()));
        let constants = room(&mut workspace.constants, bodies.len());
        let mobility = room(&mut workspace.mobility, bodies.len());
        let mut contacts = ContactStages::new(executor, inputs, group, &mut workspace.contacts, self.manifolds);
        let mut joints = JointStages::new(executor, inputs, group, &mut workspace.joints, self.joints);

        let rows = (bodies, (&mut *velocity, &mut *travel, &mut *carried), &mut *constants, &mut *mobility);
        for_each(executor, rows, PACK_GRAIN, |_, (bodies, (velocity, travel, carried), constants, mobility)| {
            body::load(inputs, bodies, velocity, constants, mobility);
            travel.fill([Lanes::ZERO; LANES]);
            carried.fill([Lanes::ZERO; LANES]);
        });
        joints.prepare(mobility.as_flattened(), carried);
        contacts.prepare(velocity.as_flattened(), mobility.as_flattened(), carried);

        // What is solved last is met best, and an overlap is worse than a gap in a joint.
        for substep in 0..step.settings.substeps {
            let rows = (&mut *velocity, &mut *carried, &*constants);
            for_each(executor, rows, INTEGRATION_GRAIN, |_, (velocity, carried, constants)| {
                body::accelerate(step, substep == 0, velocity, carried, constants);
            });
            contacts.aim(carried);
            joints.push(velocity);
            contacts.push(velocity);
            for_each(executor, (&mut *travel, &*velocity), INTEGRATION_GRAIN, |_, (travel, velocity)| {
                body::advance(step, travel, velocity);
            });
            let elapsed = (substep + 1) as Real * step.h;
            joints.relax(elapsed, travel.as_flattened(), velocity, carried);
            contacts.relax(elapsed, travel.as_flattened(), velocity);
            contacts.bounce(velocity, carried);
        }

        joints.store();
        contacts.store();
        let rows = (bodies, (&*velocity, &*travel, &*mobility), self.outcomes);
        for_each(executor, rows, PACK_GRAIN, |_, (bodies, (velocity, travel, mobility), outcomes)| {
            body::finish(inputs, bodies, velocity, travel, mobility, outcomes);
        });
    }
}
