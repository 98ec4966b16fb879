//! The memory that queries work in. No result depends on what an earlier query left there.

use carom_geometry::Search;

use crate::cluster::{Clusters, MAX_PATCHES};
use crate::convex::Epa;
use crate::patch::Patch;

/// The scratch memory of one thread. It carries nothing from one query to the next.
#[derive(Debug, Default)]
pub struct Workspace {
    pub(crate) epa: Epa,
    pub(crate) clusters: Clusters,
    pub(crate) triangles: Vec<u32>,
    pub(crate) patches: Vec<Patch>,
    pub(crate) search: Search,
    is_preallocated: bool,
}

/// Few shapes have more triangles than this within reach.
const USUAL_TRIANGLES: usize = 256;
const MANY_SHAPES: usize = 256;

impl Workspace {
    /// In a world of many shapes, gets the memory for a deep overlap and an ordinary mesh, once. That takes half a millisecond,
    /// which is hundreds of steps of a small world. There a workspace allocates nothing until it must.
    #[doc(hidden)]
    #[inline]
    pub fn preallocate_for(&mut self, shapes: usize) {
        if shapes >= MANY_SHAPES && !std::mem::replace(&mut self.is_preallocated, true) {
            self.epa.reserve();
            self.patches.reserve(MAX_PATCHES);
            self.reserve(USUAL_TRIANGLES);
        }
    }

    /// Sets how its queries find a mesh's triangles. The default is through the whole tree.
    pub fn set_search(&mut self, search: Search) {
        self.search = search;
    }

    /// How many triangles or points one query can hold without allocating.
    #[doc(hidden)]
    pub fn capacity(&self) -> usize {
        self.triangles.capacity().max(self.clusters.capacity())
    }

    /// Makes room for queries that meet this many triangles or points.
    #[doc(hidden)]
    pub fn reserve(&mut self, capacity: usize) {
        self.triangles.clear();
        self.triangles.reserve_exact(capacity);
        self.clusters.reserve(capacity);
    }
}
