//! The pipeline's part of a saved world. A change to a saved type is a change to that format.
//!
//! A pipeline is loaded through the calls that build any other, and **every index is checked before it is used**, so no
//! file can make one that breaks the table's rules.

mod digest;
mod load;
mod manifold;
mod save;
mod stages;

use carom_core::{BodyTag, SavedPose, ShapeTag};
use carom_events::ContactEvents;
use carom_filter::PairFlags;
use carom_math::Real;
use carom_narrowphase::CacheParts;
use serde::{Deserialize, Serialize};

use self::manifold::SavedManifold;
pub use self::stages::SavedStages;
use crate::pairs::Fate;

/// The pairs with their verdicts, touches, impulses and anchors, and what edits have left for the next step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedPairs {
    /// Sorted by key.
    pairs: Vec<SavedPair>,
    losses: Vec<([BodyTag; 2], [ShapeTag; 2], ContactEvents)>,
    /// Each says whether the touch began.
    crossings: Vec<([BodyTag; 2], [ShapeTag; 2], bool)>,
    /// Colliders, and whether their killed pairs are to be filtered too.
    to_filter: Vec<(u32, bool)>,
    to_wake: Vec<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedPair {
    /// In the order that its manifolds are in.
    colliders: [u32; 2],
    fate: Fate,
    flags: PairFlags,
    /// Which of the two was a trigger when it was filtered.
    trigger: Option<bool>,
    touching: bool,
    persists: bool,
    above_threshold: bool,
    poked: bool,
    /// As detected, and as modified.
    manifolds: [Vec<SavedManifold>; 2],
}

/// All else of a pipeline that affects results. Without it a world goes on soundly, but not with the same bits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PairDetails {
    fitted: bool,
    /// Of each live collider.
    boxes: Vec<[[Real; 3]; 2]>,
    pairs: Vec<PairDetail>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct PairDetail {
    /// Its place among the pairs of its lower collider, and of its higher.
    ranks: [u32; 2],
    watch: Option<SavedWatch>,
    /// Of each solved manifold, with its serial number.
    colours: Vec<(u8, u32)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedWatch {
    seen: SavedPose,
    slack: Real,
    axis: [Real; 3],
    cache: CacheParts,
}
