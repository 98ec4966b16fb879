//! Sends a pair of shapes to the code for their kinds.

use carom_geometry::{Convex, ConvexHull, Form, Geometry, Search};
use carom_math::{Frame, Real, Vec3, min};

use crate::cluster::Clusters;
use crate::convex::{self, ConvexPair, Penetration};
use crate::{Cache, Patch, plane};

/// Two shapes to test.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// The shape that normals point to.
    pub first: &'a Geometry,
    /// The shape whose frame the results are in.
    pub second: &'a Geometry,
    /// Where the first shape is, in the second's frame.
    pub frame: Frame,
    /// Points are made where the gap is less than this, in metres.
    pub margin: Real,
    /// The material of each triangle, of the shape that has them. A patch keeps to one. It is empty if they are all alike.
    pub materials: &'a [u32],
}

impl Query<'_> {
    pub(crate) fn reversed(&self) -> Self {
        Self { first: self.second, second: self.first, frame: self.frame.inverse(), ..*self }
    }
}

/// The scratch memory of one thread. It carries nothing from one query to the next.
#[derive(Debug, Default)]
pub struct Workspace {
    pub(crate) penetration: Penetration,
    pub(crate) clusters: Clusters,
    pub(crate) triangles: Vec<u32>,
    pub(crate) search: Search,
}

impl Workspace {
    /// One that already has the memory for the deepest overlap. The default one allocates nothing until it must.
    #[doc(hidden)]
    pub fn preallocated() -> Self {
        let mut workspace = Self::default();
        workspace.penetration.reserve();
        workspace
    }

    /// Appends the patches between two shapes. Planes, meshes and height fields do not collide with each other.
    ///
    /// If it appends none, the result is a lower bound on the shapes' distance, measured along [`Cache::axis`] when
    /// that is not zero. `cache` should be the one from this pair's last query, or else the default.
    #[inline]
    pub fn collide(&mut self, query: &Query<'_>, cache: &mut Cache, patches: &mut Vec<Patch>) -> Real {
        let Query { frame, margin, .. } = query;
        match (query.first.form(), query.second.form()) {
            (Form::Convex(first), Form::Convex(second)) => {
                let pair = ConvexPair { first, second, frame };
                convex::collide(&pair, *margin, cache, &mut self.penetration, patches)
            }
            (Form::Convex(first), Form::Plane(normal)) => {
                cache.axis = normal;
                plane::collide(&first, frame, normal, *margin, patches)
            }
            (Form::Convex(first), second) => self.collide_parts([first].into_iter(), second, query, cache, patches),
            (Form::Pieces(pieces), second) => {
                self.collide_parts(pieces.iter().map(Convex::Hull), second, query, cache, patches)
            }
            (_, Form::Convex(_) | Form::Pieces(_)) => self.collide_reversed(query, patches),
            _ => Real::MAX,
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

    fn collide_parts<'a>(
        &mut self,
        parts: impl Iterator<Item = Convex<'a>>,
        second: Form<'_>,
        &Query { ref frame, margin, materials, .. }: &Query<'_>,
        cache: &mut Cache,
        patches: &mut Vec<Patch>,
    ) -> Real {
        // Pieces are taken to have moved as the first has.
        let (mut lead, mut retreat) = (None, Vec3::zeros());
        let (start, mut radius, mut size) = (patches.len(), 0.0, Real::MAX);
        for (number, first) in (0..).zip(parts) {
            (radius, size) = (first.rounding(), min(size, first.inner_radius()));
            // Each piece's patches pass through the end of the caller's list on their way into the clusters.
            let mut gather = |workspace: &mut Self, second: Convex<'_>, its_number: u32| {
                let pair = ConvexPair { first, second, frame };
                convex::collide(&pair, margin, &mut Cache::default(), &mut workspace.penetration, patches);
                workspace.absorb(patches, start, (number << 16) | its_number);
            };
            match second {
                Form::Convex(second) => gather(self, second, 0),
                Form::Pieces(pieces) => {
                    let region = first.bounds(frame).grown(margin);
                    let near = |(_, piece): &(u32, &ConvexHull)| {
                        Convex::Hull(piece).bounds(&Frame::IDENTITY).overlaps(&region)
                    };
                    for (its_number, piece) in (0..).zip(pieces).filter(near) {
                        gather(self, Convex::Hull(piece), its_number);
                    }
                }
                Form::Plane(normal) => {
                    plane::collide(&first, frame, normal, margin, patches);
                    self.absorb(patches, start, number);
                }
                Form::Surface(surface) => {
                    let centre = *lead.get_or_insert_with(|| frame.point(first.centre()));
                    let moved_from = cache.open_side.map_or(Vec3::zeros(), |earlier| earlier - centre);
                    let own = self.collide_surface(first, number, frame, surface, margin, moved_from);
                    retreat = if own.norm_squared() > retreat.norm_squared() { own } else { retreat };
                }
            }
        }
        cache.open_side = lead.map(|centre| centre + retreat);
        self.clusters.drain_into(radius, size, materials, patches);
        margin
    }

    fn absorb(&mut self, patches: &mut Vec<Patch>, start: usize, part: u32) {
        for patch in patches.drain(start..) {
            patch.points.iter().for_each(|&point| self.clusters.add(patch.normal, point, part));
        }
    }

    fn collide_reversed(&mut self, query: &Query<'_>, patches: &mut Vec<Patch>) -> Real {
        let start = patches.len();
        let gap = self.collide(&query.reversed(), &mut Cache::default(), patches);
        for patch in &mut patches[start..] {
            for point in &mut patch.points {
                point.core = query.frame.point(point.core - patch.normal * (patch.radius + point.separation));
            }
            (patch.normal, patch.radius) = (-query.frame.vector(patch.normal), 0.0);
        }
        gap
    }
}
