//! What a pipeline holds between steps, as plain values for a saved world to be made from. No file format is known
//! here.
//!
//! A pipeline is loaded through the calls that build any other, and **every index is checked before it is used**, so no
//! file can make one that breaks the pair table's invariants.

mod load;
mod save;
mod stages;

use carom_core::manifold::Manifold;
use carom_core::{BodyTag, ShapeTag};
use carom_events::ContactEvents;
use carom_filter::PairFlags;
use carom_math::{Aabb, Pose, Real, Vec3};
use carom_narrowphase::Cache;

pub use self::stages::{BuiltInIntersection, SavedStages};
use crate::pairs::PairStatus;

/// The pair table, and what edits have left for the next step.
#[derive(Clone, Debug)]
pub struct SavedPairs {
    /// Sorted by the lower collider, and then by the higher.
    pub pairs: Vec<SavedPair>,
    /// The touches that edits have ended, with the events to report.
    pub lost_touches: Vec<([BodyTag; 2], [ShapeTag; 2], ContactEvents)>,
    /// The trigger events to report, oldest first, each with whether the touch began.
    pub trigger_changes: Vec<([BodyTag; 2], [ShapeTag; 2], bool)>,
    /// The colliders to filter again, sorted, each with whether that includes its killed pairs.
    pub refilters: Vec<(u32, bool)>,
    /// The bodies to wake, sorted.
    pub wake_requests: Vec<u32>,
    /// The fat box of each live collider. If there are none, new ones are made.
    pub bounds: Vec<Aabb>,
    /// The length of step that those boxes cover, in seconds, or 0 if they are yet to be refitted.
    pub fitted_for: carom_math::Real,
}

/// One pair. Without its optional parts a world goes on soundly, but not with the same bits.
#[derive(Clone, Debug)]
pub struct SavedPair {
    /// In the order that its manifolds have them.
    pub colliders: [u32; 2],
    /// What filtering made of it.
    pub status: PairStatus,
    /// Empty unless it is kept.
    pub flags: PairFlags,
    /// If one collider was a trigger when the pair was filtered, whether that was the second.
    pub second_is_trigger: Option<bool>,
    /// Whether it touches.
    pub touching: bool,
    /// Whether it has asked for touch-persists events ever since the touch began.
    pub persists: bool,
    /// Whether its force was above the threshold in its last awake step.
    pub above_threshold: bool,
    /// Whether the next detection must look at it even if its bodies sleep.
    pub dirty: bool,
    /// As the narrow phase found them, and as the contact modifier left them.
    pub manifolds: [Vec<SavedManifold>; 2],
    /// Its position among the pairs of its lower collider, and among those of its higher.
    pub list_positions: Option<[u32; 2]>,
    /// What is remembered of its last test.
    pub cache: Option<SavedCache>,
    /// The solver's colour and serial number of each solved manifold. Manifolds beyond these get new ones.
    pub colours: Vec<(u8, u32)>,
}

/// One manifold.
#[derive(Clone, Debug)]
pub struct SavedManifold {
    /// Its numbers are for the loader's caller to check.
    pub manifold: Manifold,
    /// Whether the solver has it.
    pub solved: bool,
    /// Whether the contact manager must give it a response again.
    pub needs_response: bool,
}

/// What is remembered of a pair's last test.
#[derive(Clone, Copy, Debug)]
pub struct SavedCache {
    /// The first body in the second's frame. If it is `None` when loading, the pair is tested at once.
    pub relative_pose: Option<Pose>,
    /// How far the first shape may move from there, in metres.
    pub max_motion: Real,
    /// An axis that separates the shapes, in the second body's frame, or zero.
    pub separating_axis: Vec3,
    /// Where the narrow phase's search ended.
    pub warm_start: Cache,
}
