//! Touches that begin and end within a step, at swept impacts (rules R39 and R40).
//!
//! The step's discrete events are still to be reported then, so **a pair's touch state is left alone until the report
//! has been made**. Until then, what the impacts have made of it is kept beside it.

use carom_core::{BodyId, Handle, MaterialId, NONE, Velocity};
use carom_events::{ContactEvents, ContactPoint, EntryFlags, FrictionAnchor};
use carom_filter::PairFlags;
use carom_math::{Frame, Pose, Real, Vec3};
use carom_narrowphase::{Cache, Patch, Query, Workspace};
use carom_simd::for_each_fetched;

use super::{Pair, Pairs, Touch};
use crate::Pipeline;
use crate::colliders::Colliders;

/// Two shapes met within a step. Each list of two is in the order of the [pair](crate::Sweepable).
#[derive(Clone, Copy, Debug)]
pub struct SweptImpact {
    /// The index of the pair.
    pub pair: u32,
    /// From 1.
    pub pass: u32,
    /// In seconds since the step began.
    pub time: Real,
    /// The frames that the colliders are attached to.
    pub placements: [Pose; 2],
    /// The bodies' own frames.
    pub poses: [Pose; 2],
    /// The bodies' velocities just before it, and just after.
    pub velocities: [[Velocity; 2]; 2],
    /// Its position, its normal and the second shape's triangle, unless it was ignored.
    pub point: Option<(Vec3, Vec3, u32)>,
    /// On the first body, in N·s.
    pub normal_impulse: Real,
    /// On the first body, in N·s.
    pub friction_impulse: Vec3,
}

/// An entry that a sweep may have to report. The lower body handle is first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SweptEntry {
    pub(crate) bodies: [BodyId; 2],
    /// Its place in the order of time.
    pub(crate) order: u32,
    pub(crate) pair: u32,
    /// Found, lost or neither, whether or not the pair asks.
    pub(crate) events: ContactEvents,
    pub(crate) flags: EntryFlags,
    /// Its place among the journal's impacts. A loss has none.
    pub(crate) impact: u32,
}

/// What the sweeps so far have made of a touch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Swept {
    #[default]
    Unchanged,
    Struck,
    Lost,
    /// Lost, and then struck again.
    Renewed,
}

impl Touch {
    fn holds_after_sweeps(&self) -> bool {
        if self.swept == Swept::Unchanged { self.touching } else { self.swept != Swept::Lost }
    }
}

impl SweptImpact {
    /// Its point and its anchor, with the pair's first shape first.
    pub(crate) fn contact(&self, pair: &Pair, colliders: &Colliders) -> Option<(ContactPoint, Option<FrictionAnchor>)> {
        let (position, normal, triangle) = self.point?;
        let materials = colliders.materials(pair.colliders, triangle).map(|index| MaterialId::from_parts(index, 0));
        let (gap, triangles) =
            (colliders.rest_distance(pair.colliders), [None, (triangle != NONE).then_some(triangle)]);
        let anchor =
            (self.friction_impulse != Vec3::zeros()).then(|| FrictionAnchor::new(position, self.friction_impulse));
        Some((
            ContactPoint::new(position, normal + Vec3::zeros(), gap, self.normal_impulse, triangles, materials),
            anchor,
        ))
    }
}

/// Scratch space for telling which touches an impact has ended.
#[derive(Debug, Default)]
pub(crate) struct Partings {
    workspace: Workspace,
    patches: Vec<Patch>,
    others: Vec<(u64, u32)>,
}

impl Partings {
    /// Rule R8, for bodies at these placements.
    fn still_touches(&mut self, pair: &Pair, colliders: &Colliders, placement: impl Fn(u32) -> Pose) -> bool {
        let [first, second] = pair.colliders.map(|end| &colliders.entry(end).collider);
        let frame =
            Frame::from((placement(second.body) * second.local).inv_mul(&(placement(first.body) * first.local)));
        let margin = colliders.margin(pair.colliders);
        let query = Query { first: &first.geometry, second: &second.geometry, frame, margin, materials: &[] };
        self.patches.clear();
        self.workspace.collide(&query, &mut Cache::default(), &mut self.patches);
        !self.patches.is_empty()
    }
}

impl Pipeline {
    /// Notes an impact for the step's report. They must come in the order of time.
    pub fn note_impact(&mut self, impact: &SweptImpact) {
        let is_solved = self.sweepable(impact.pair).is_solved();
        let Self { pairs, colliders, partings, .. } = self;
        let pair = pairs.records[impact.pair as usize];
        // What only senses is met only from outside, so a second meeting means that the shapes had parted.
        let reenters = !is_solved && pair.touch.swept != Swept::Unchanged && pair.touch.holds_after_sweeps();
        if pair.trigger != NONE {
            if reenters {
                pairs.note_swept(impact.pair, None, false, colliders);
            }
            return pairs.note_swept(impact.pair, Some(impact), false, colliders);
        }

        let bodies = pair.colliders.map(|end| colliders.body_of(end));
        let mut others = std::mem::take(&mut partings.others);
        if !colliders.are_alone(pair.colliders) {
            let others_touching = pairs.between(bodies, colliders).filter(|&index| {
                let other = &pairs.records[index as usize];
                index != impact.pair && other.trigger == NONE && other.touch.holds_after_sweeps()
            });
            others.extend(others_touching.map(|index| (Pair::key(pairs.records[index as usize].colliders), index)));
            others.sort_unstable();
        }
        let mut touching = others.len() + usize::from(pair.touch.holds_after_sweeps());
        let placement = |body| impact.placements[usize::from(body != bodies[0])];
        others.retain(|&(_, index)| !partings.still_touches(&pairs.records[index as usize], colliders, placement));
        for index in others.drain(..).map(|(_, index)| index).chain(reenters.then_some(impact.pair)) {
            touching -= 1;
            pairs.note_swept(index, None, touching == 0, colliders);
        }
        pairs.note_swept(impact.pair, Some(impact), touching == 0, colliders);
        partings.others = others;
    }
}

impl Pairs {
    /// Notes an impact, or with none a loss. `alone` says that no other shapes of the two bodies touch.
    fn note_swept(&mut self, index: u32, impact: Option<&SweptImpact>, alone: bool, colliders: &Colliders) {
        let pair = &mut self.records[index as usize];
        let (events, flag, swept) = match (impact, pair.touch.swept) {
            (None, _) => (ContactEvents::TOUCH_LOST, EntryFlags::ACTOR_PAIR_LOST_TOUCH, Swept::Lost),
            (_, Swept::Lost) => (ContactEvents::TOUCH_FOUND, EntryFlags::ACTOR_PAIR_HAS_FIRST_TOUCH, Swept::Renewed),
            (_, Swept::Unchanged) if !pair.touch.touching => {
                (ContactEvents::TOUCH_FOUND, EntryFlags::ACTOR_PAIR_HAS_FIRST_TOUCH, Swept::Struck)
            }
            (_, Swept::Unchanged) => (ContactEvents::empty(), EntryFlags::empty(), Swept::Struck),
            (_, already) => (ContactEvents::empty(), EntryFlags::empty(), already),
        };
        if std::mem::replace(&mut pair.touch.swept, swept) == Swept::Unchanged {
            self.journal.swept_pairs.push(index);
        }
        if pair.trigger != NONE {
            if events.intersects(pair.flags.into()) {
                self.note_crossing(index, impact.is_some(), colliders);
            }
        } else if pair.flags.intersects(PairFlags::EVENTS) {
            let journal = &mut self.journal;
            journal.swept.push(SweptEntry {
                bodies: colliders.bodies_of(pair.colliders),
                order: journal.swept.len() as u32,
                pair: index,
                events,
                flags: if alone { flag } else { EntryFlags::empty() },
                impact: impact.map_or(NONE, |_| journal.impacts.len() as u32),
            });
            journal.impacts.extend(impact);
        }
    }

    /// After the report, gives each pair the touch state that the sweeps left it with.
    pub(crate) fn settle_swept(&mut self, colliders: &Colliders) {
        self.journal.swept.clear();
        self.journal.impacts.clear();
        let mut swept = std::mem::take(&mut self.journal.swept_pairs);
        for_each_fetched(
            self,
            &swept,
            |pairs, &index| pairs.prefetch_record(index),
            |pairs, &index| pairs.prefetch_contact(index),
            |pairs, &index| pairs.settle(index, colliders),
        );
        swept.clear();
        self.journal.swept_pairs = swept;
    }

    #[inline]
    fn settle(&mut self, index: u32, colliders: &Colliders) {
        let pair = &mut self.records[index as usize];
        let (swept, Touch { touching, above, .. }) = (std::mem::take(&mut pair.touch.swept), pair.touch);
        if swept == Swept::Struck && touching {
            return;
        }
        let (touching, persists) = (swept != Swept::Lost, pair.flags.contains(PairFlags::NOTIFY_TOUCH_PERSISTS));
        pair.touch = Touch { touching, persists: touching && persists, above: touching && above, ..Touch::default() };
        self.scouts.get_mut(pair.scout as usize).into_iter().for_each(|scout| *scout = scout.renewed());
        self.unsettle(index);
        self.modifiable.remove(index);
        self.drop_manifolds(index);
        self.poke(index, colliders);
    }
}
