//! The store of colliders, with what the pipeline works out about each and knows of its body.

use carom_core::check::MAX_LENGTH;
use carom_core::{BodyId, BodyKind, BodyTag, DenseSet, Handle, LinkedLists, ShapeId, ShapeTag, Slots, Tag, put};
use carom_filter::{Attributes, FilterObject};
use carom_geometry::{Convex, Form};
use carom_math::{Aabb, Frame, Pose, Real, max, min};
use carom_simd::prefetch;

use crate::{Collider, Offsets};

/// What kind of surface a shape has. Of two shapes that may both move, the earlier kind comes first in a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Sphere,
    Capsule,
    Cylinder,
    Polyhedron,
    Pieces,
    Plane,
    Triangles,
}

/// A collider and what follows from it.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct Entry {
    pub(crate) collider: Collider,
    pub(crate) id: ShapeId,
    /// The offsets in force.
    pub(crate) offsets: Offsets,
    /// The inner radius: the length that tolerances are shares of. Infinite for a shape with no inside.
    pub(crate) size: Real,
    /// The radius of a ball that holds the shape.
    pub(crate) extent: Real,
    /// How far the core reaches from the body's origin.
    pub(crate) reach: Real,
    pub(crate) kind: Kind,
    /// Whether `local` is the identity.
    pub(crate) centred: bool,
    /// Whether its body has continuous collision detection on.
    pub(crate) ccd: bool,
}

impl Entry {
    pub(crate) fn new(id: ShapeId, collider: Collider, offsets: Offsets, ccd: bool) -> Self {
        let frame = Frame::from(collider.local);
        let solid = |solid: Convex<'_>| {
            let core = solid.core_radius();
            (solid.inner_radius(), core + solid.rounding(), core + frame.point(solid.centre()).norm())
        };
        let (kind, (size, extent, reach)) = match collider.geometry.form() {
            Form::Convex(convex @ Convex::Sphere { .. }) => (Kind::Sphere, solid(convex)),
            Form::Convex(convex @ Convex::Capsule { .. }) => (Kind::Capsule, solid(convex)),
            Form::Convex(convex @ Convex::Cylinder { .. }) => (Kind::Cylinder, solid(convex)),
            Form::Convex(convex) => (Kind::Polyhedron, solid(convex)),
            Form::Pieces(pieces) => {
                let all = pieces.iter().map(|piece| solid(Convex::Hull(piece)));
                (Kind::Pieces, all.fold((Real::MAX, 0.0, 0.0), |a, b| (min(a.0, b.0), max(a.1, b.1), max(a.2, b.2))))
            }
            Form::Plane(_) => (Kind::Plane, (Real::INFINITY, MAX_LENGTH, MAX_LENGTH)),
            Form::Surface(surface) => {
                let (bounds, extent) = (surface.bounds(), 0.5 * surface.bounds().size().norm());
                (Kind::Triangles, (Real::INFINITY, extent, extent + frame.point(bounds.centre()).norm()))
            }
        };
        Self { centred: collider.local == Pose::identity(), collider, id, offsets, size, extent, reach, kind, ccd }
    }

    /// Asks the cache for all of it.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        prefetch(self);
        prefetch(&self.collider.local);
        prefetch(&self.id);
        prefetch(&self.ccd);
    }
}

/// What the pipeline knows of a body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Owner {
    pub(crate) tag: BodyTag,
    /// In newtons. Infinite if it has none.
    pub(crate) force_threshold: Real,
    /// How many joints keep it from colliding with other bodies.
    pub(crate) joints: u32,
    pub(crate) removed: bool,
    pub(crate) kind: BodyKind,
    pub(crate) awake: bool,
    /// A body that is not enabled has no boxes and no pairs.
    pub(crate) enabled: bool,
    pub(crate) ccd: bool,
}

impl Owner {
    #[inline(always)]
    pub(crate) fn is_swept(&self) -> bool {
        self.ccd && self.kind != BodyKind::Static
    }
}

#[derive(Debug, Default)]
pub(crate) struct Colliders {
    pub(crate) slots: Slots<ShapeId>,
    pub(crate) entries: Vec<Entry>,
    /// By collider, its body again, where it can be read without fetching the entry.
    pub(crate) bodies: Vec<u32>,
    pub(crate) owners: Vec<Owner>,
    /// For each body, its colliders.
    pub(crate) of_body: LinkedLists,
    /// The colliders of the awake bodies.
    pub(crate) awake: DenseSet,
    /// How many bodies have continuous collision detection on.
    pub(crate) swept_bodies: usize,
    /// No collider has had a smaller inner radius.
    pub(crate) min_size: Real,
    /// Shapes outside it have empty boxes.
    pub(crate) region: Option<Aabb>,
    /// Whether every body is swept.
    pub(crate) continuous: bool,
}

carom_core::clone_reusing_memory!(Colliders {
    slots,
    entries,
    bodies,
    owners,
    of_body,
    awake,
    swept_bodies,
    min_size,
    region,
    continuous
});

impl Colliders {
    /// Takes on the handles of colliders that will then be stored in any order.
    pub(crate) fn make_room(&mut self, slots: Slots<ShapeId>) {
        let vacant = Entry::new(ShapeId::from_parts(0, 0), Collider::vacant(), Offsets::default(), false);
        self.bodies = vec![vacant.collider.body; slots.span()];
        self.entries = vec![vacant; slots.span()];
        (self.slots, self.min_size) = (slots, Real::MAX);
    }

    pub(crate) fn store(&mut self, id: ShapeId, collider: Collider, offsets: Offsets) {
        let ccd = self.owners[collider.body as usize].ccd;
        put(&mut self.bodies, id.index(), collider.body);
        let entry = Entry::new(id, collider, offsets, ccd);
        self.min_size = if self.entries.is_empty() { entry.size } else { min(entry.size, self.min_size) };
        put(&mut self.entries, id.index(), entry);
    }

    #[inline(always)]
    pub(crate) fn entry(&self, collider: u32) -> &Entry {
        &self.entries[collider as usize]
    }

    #[inline(always)]
    pub(crate) fn body_of(&self, collider: u32) -> u32 {
        self.bodies[collider as usize]
    }

    #[inline(always)]
    pub(crate) fn owner_of(&self, collider: u32) -> &Owner {
        &self.owners[self.body_of(collider) as usize]
    }

    #[inline]
    pub(crate) fn filter_object(&self, collider: u32) -> FilterObject {
        let attributes = Attributes::new(self.owner_of(collider).kind, self.entry(collider).collider.trigger);
        FilterObject::new(attributes, self.entry(collider).collider.filter_data)
            .with_ccd(self.owner_of(collider).is_swept())
    }

    #[inline(always)]
    pub(crate) fn tags(&self, [a, b]: [u32; 2]) -> ([BodyTag; 2], [ShapeTag; 2]) {
        let shape = |entry: &Entry| Tag::new(entry.id, entry.collider.user_data);
        ([self.owner_of(a).tag, self.owner_of(b).tag], [shape(self.entry(a)), shape(self.entry(b))])
    }

    #[inline(always)]
    pub(crate) fn rest_distance(&self, [a, b]: [u32; 2]) -> Real {
        self.entry(a).offsets.rest() + self.entry(b).offsets.rest()
    }

    /// The distance within which two shapes touch (rule R8).
    #[inline(always)]
    pub(crate) fn margin(&self, [a, b]: [u32; 2]) -> Real {
        self.entry(a).offsets.contact() + self.entry(b).offsets.contact()
    }

    /// The materials of a pair, in its own order, at a triangle of its second shape.
    #[inline(always)]
    pub(crate) fn materials(&self, [a, b]: [u32; 2], triangle: u32) -> [u32; 2] {
        [self.entry(a).collider.material, self.entry(b).collider.material_at(triangle)]
    }

    /// Whether each is its body's only collider.
    #[inline]
    pub(crate) fn are_alone(&self, ends: [u32; 2]) -> bool {
        ends.iter().all(|&collider| self.of_body.count(self.body_of(collider)) == 1)
    }

    /// The order of a report: the lower body first.
    #[inline]
    pub(crate) fn by_body(&self, [a, b]: [u32; 2]) -> [u32; 2] {
        if self.body_of(a) < self.body_of(b) { [a, b] } else { [b, a] }
    }

    /// The bodies of a pair, the lower first.
    #[inline]
    pub(crate) fn bodies_of(&self, ends: [u32; 2]) -> [BodyId; 2] {
        self.by_body(ends).map(|end| self.owner_of(end).tag.id())
    }

    pub(crate) fn is_gone(&self, shape: ShapeId) -> bool {
        self.slots.index_of(shape).is_none()
    }

    /// Bit 0 if the first shape has been removed, and bit 1 if the second has.
    pub(crate) fn gone_bits(&self, [a, b]: [ShapeTag; 2]) -> u8 {
        u8::from(self.is_gone(a.id())) | u8::from(self.is_gone(b.id())) << 1
    }

    pub(crate) fn live_owner(&self, body: BodyId) -> Option<&Owner> {
        Some(&self.owners[body.index() as usize]).filter(|owner| owner.tag.id() == body && !owner.removed)
    }

    /// The order of a pair. The solver needs a dynamic body first, and a manifold keeps best when its points ride on
    /// the rounder and smaller shape and its normal on the flatter and larger.
    #[inline]
    pub(crate) fn ordered(&self, [a, b]: [u32; 2]) -> [u32; 2] {
        let rank = |collider: u32| {
            let entry = self.entry(collider);
            (self.owner_of(collider).kind != BodyKind::Dynamic, entry.kind, entry.extent.to_bits(), collider)
        };
        if rank(a) < rank(b) { [a, b] } else { [b, a] }
    }
}
