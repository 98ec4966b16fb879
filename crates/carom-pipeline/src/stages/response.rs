//! Deciding how each contact pushes back.

use carom_core::{
    BodyKind, BodyTag, Handle, InvalidValue, Material, MaterialId, Response, ResponseKind, ShapeTag, Stage,
};

use carom_math::Real;

use crate::colliders::Scene;

/// A contact patch that needs a response. If one of its bodies is dynamic, the first is.
#[derive(Clone, Copy, Debug)]
pub struct NewContact {
    bodies: [BodyTag; 2],
    shapes: [ShapeTag; 2],
    pub(crate) materials: [u32; 2],
    /// The distance between the shapes' cores when they rest on each other, in metres.
    span: Real,
    is_simulated: bool,
    is_smooth: bool,
    /// Which of the two materials count. It is both, unless one shape of an articulation outranks another.
    sides: [u8; 2],
    pub(crate) response: Response,
}

impl NewContact {
    #[inline]
    pub(crate) fn new(scene: Scene<'_>, colliders: [u32; 2], triangle: u32) -> Self {
        let radius = |collider| scene.record(collider).shape.rounding_radius;
        let ((bodies, shapes), (sides, is_smooth)) = (scene.tags(colliders), scene.deciding_sides(colliders));
        Self {
            bodies,
            shapes,
            materials: scene.materials(colliders, triangle),
            span: scene.rest_distance(colliders) + radius(colliders[0]) + radius(colliders[1]),
            is_simulated: scene.parent(colliders[1]).kind == BodyKind::Dynamic,
            is_smooth,
            sides: sides.map(|side| side as u8),
            response: Response::default(),
        }
    }

    /// Its bodies.
    pub fn bodies(&self) -> [BodyTag; 2] {
        self.bodies
    }

    /// Its shapes.
    pub fn shapes(&self) -> [ShapeTag; 2] {
        self.shapes
    }

    /// The shapes' materials at the patch.
    pub fn materials(&self) -> [MaterialId; 2] {
        self.materials.map(|index| MaterialId::from_parts(index, 0))
    }

    /// Whether both bodies are dynamic.
    pub fn is_simulated(&self) -> bool {
        self.is_simulated
    }

    /// The response that a contact law gives it. `materials` is the list that the manager was given.
    #[inline]
    pub fn response_by(&self, kind: ResponseKind, materials: &[Material]) -> Response {
        match self.sides.map(|side| materials.get(self.materials[usize::from(side)] as usize)) {
            [Some(first), Some(second)] => {
                let mut response = kind.between(first, second, self.span);
                if self.is_smooth {
                    response.flags |= carom_core::MaterialFlags::DISABLE_FRICTION;
                }
                response
            }
            _ => Response::default(),
        }
    }

    /// Sets its response. A contact that is given none is rigid and has no friction.
    #[inline]
    pub fn set_response(&mut self, response: Response) {
        self.response = response;
    }
}

/// Decides how each contact pushes back.
pub trait ContactManager: Stage {
    /// Called as each step begins.
    fn reset(&mut self) {}

    /// Sets the response of patches that are new in this step, or whose materials have changed. A patch keeps its
    /// response for as long as it lasts.
    ///
    /// It is called for those with a body that is not dynamic, and then for the rest, group by group. It is
    /// also called for each swept impact.
    fn respond(&mut self, materials: &[Material], contacts: &mut [NewContact]);
}

/// Gives every contact one law, unless its materials ask for another. By default it combines the materials.
#[derive(Clone, Copy, Debug, Default)]
pub struct CollisionResponse(pub(crate) ResponseKind);

impl CollisionResponse {
    /// One with this law.
    ///
    /// # Errors
    /// If its friction is out of range.
    pub fn new(kind: ResponseKind) -> Result<Self, InvalidValue> {
        kind.validated().map(Self)
    }
}

impl ContactManager for CollisionResponse {
    fn respond(&mut self, materials: &[Material], contacts: &mut [NewContact]) {
        contacts.iter_mut().for_each(|contact| contact.response = contact.response_by(self.0, materials));
    }
}
