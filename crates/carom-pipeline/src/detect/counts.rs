//! The counts of the work of detection, which a step returns.

/// How much work the last detection was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Shapes whose boxes were replaced.
    pub moved_boxes: usize,
    /// Pairs whose boxes met.
    pub new_pairs: usize,
    /// Pairs whose boxes parted.
    pub parted_pairs: usize,
    /// Pairs whose boxes overlap, asleep or not.
    pub pairs: usize,
    /// Pairs that had moved enough for the narrow phase to test them.
    pub tested_pairs: usize,
    /// Pairs whose touch or set of manifolds changed, or whose manifolds were rewritten and must be reported.
    pub changed_pairs: usize,
    /// Manifolds that were made, or that were rewritten for a pair that can have several.
    pub rebuilt_manifolds: usize,
    /// The most manifolds that there were at once, asleep or not.
    pub manifolds: usize,
    /// How many triangles or points one pair with a mesh has room for.
    pub mesh_scratch: usize,
}
