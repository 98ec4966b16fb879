//! What collision knows of articulations: which bodies are links of the same one, and which of their shapes meet.

use carom_core::NONE;

use crate::colliders::Scene;

/// Where a link is in its articulation. Links that are welded together are a *group*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkPlace {
    /// The index of its articulation.
    pub articulation: u32,
    /// A number for its group.
    pub group: u32,
    /// The group that that one hangs from, or the same again.
    pub parent_group: u32,
}

impl LinkPlace {
    pub(crate) const NONE: Self = Self { articulation: NONE, group: NONE, parent_group: NONE };
}

/// How a link's shape meets the shapes of the same articulation. It has no effect on any other pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct SelfCollision {
    masks: [u32; 2],
    is_smooth: bool,
    priority: i32,
}

impl Default for SelfCollision {
    fn default() -> Self {
        Self::masks(1, 1)
    }
}

impl SelfCollision {
    /// It meets none of them.
    pub const NONE: Self = Self::masks(0, 0);

    /// Two shapes meet if the `kind` of either shares a bit with the `affinity` of the other, as MuJoCo's `contype` and
    /// `conaffinity` do. The default has 1 for both.
    pub const fn masks(kind: u32, affinity: u32) -> Self {
        Self { masks: [kind, affinity], is_smooth: false, priority: 0 }
    }

    /// Two smooth shapes have no friction with each other, as with MuJoCo's `condim` of 1.
    pub fn smooth(self, is_smooth: bool) -> Self {
        Self { is_smooth, ..self }
    }

    /// Of two shapes with different priorities, the higher alone gives the material and the smoothness. The default is 0.
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    #[doc(hidden)]
    pub fn parts(self) -> ([u32; 2], bool, i32) {
        (self.masks, self.is_smooth, self.priority)
    }
}

impl Scene<'_> {
    /// The places of two colliders' bodies, if they are links of one articulation.
    #[inline]
    pub(crate) fn places_in_one_articulation(self, colliders: [u32; 2]) -> Option<[LinkPlace; 2]> {
        let place = |collider: u32| self.bodies.links.get(self.body_of(collider) as usize).copied();
        let (first, second) = (place(colliders[0])?, place(colliders[1])?);
        (first.articulation == second.articulation && first != LinkPlace::NONE).then_some([first, second])
    }

    /// Whether a pair that has a link is of two articulations, or of one and something that it can stand on or push.
    #[inline]
    pub(crate) fn is_link_among_strangers(self, colliders: [u32; 2]) -> bool {
        self.places_in_one_articulation(colliders).is_none() || !self.record(colliders[1]).is_dynamic
    }

    /// Whether two colliders are of one articulation, which keeps them from colliding.
    #[inline]
    pub(crate) fn are_kept_apart(self, colliders: [u32; 2]) -> bool {
        self.places_in_one_articulation(colliders).is_some_and(|[first, second]| {
            let [own, other] = colliders.map(|collider| self.colliders.self_collision(collider).masks);
            let is_next = first.group == second.parent_group || second.group == first.parent_group;
            is_next || first.group == second.group || own[0] & other[1] | own[1] & other[0] == 0
        })
    }

    /// Whether no edit short of making one a trigger could have two colliders meet, so that they need no pair.
    #[inline]
    pub(crate) fn never_meet(self, colliders: [u32; 2]) -> bool {
        self.are_kept_apart(colliders) && !colliders.into_iter().any(|own| self.colliders.get(own).trigger)
    }

    /// Which of two colliders give their contact its materials, and whether it has no friction.
    #[inline]
    pub(crate) fn deciding_sides(self, colliders: [u32; 2]) -> ([usize; 2], bool) {
        if self.places_in_one_articulation(colliders).is_none() {
            return ([0, 1], false);
        }
        let rules @ [first, second] = colliders.map(|collider| self.colliders.self_collision(collider));
        let sides = [usize::from(second.priority > first.priority), usize::from(second.priority >= first.priority)];
        (sides, sides.into_iter().all(|side| rules[side].is_smooth))
    }
}
