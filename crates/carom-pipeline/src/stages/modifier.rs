//! The contact modifier, and the pair that it is shown.

use carom_core::{BodyTag, ShapeId, ShapeTag, check};
use carom_filter::FilterData;
use carom_math::{Pose, Real};

use super::modifiable_point::{ModifiablePoint, set_if_valid};

/// A factor above this would take a light body's inverse mass out of range.
const MAX_SCALE: Real = 1e6;

/// Changes contacts between detection and solving. Any closure of the right type is one.
///
/// It is called once a step for each awake pair that has `MODIFY_CONTACTS` and touches, and for each of its swept
/// impacts, on the thread that called `step`. Its edits last for that step and affect that pair alone.
pub trait ContactModifier: Send + Sync {
    /// Changes one pair's contacts.
    fn modify(&self, pair: &mut ModifiablePair<'_>);

    /// Whether no pair will ask for it, so that small shapes need not look as far for their contacts.
    #[doc(hidden)]
    fn is_unused(&self) -> bool {
        false
    }
}

impl<F: Fn(&mut ModifiablePair<'_>) + Send + Sync> ContactModifier for F {
    fn modify(&self, pair: &mut ModifiablePair<'_>) {
        self(pair);
    }
}

/// One shape of a modifiable pair, with its body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ModifiableSide {
    pub(crate) body: BodyTag,
    pub(crate) shape: ShapeTag,
    pub(crate) filter_data: FilterData,
    pub(crate) pose: Pose,
    pub(crate) mass_scale: Real,
    pub(crate) inertia_scale: Real,
}

/// Two shapes and their points of contact. Either may be first: [`put_first`](Self::put_first) chooses.
#[derive(Debug)]
pub struct ModifiablePair<'a> {
    pub(crate) sides: [ModifiableSide; 2],
    pub(crate) points: &'a mut [ModifiablePoint],
    pub(crate) swept: bool,
    /// How many invalid values its setters have been given.
    pub(crate) rejected: usize,
}

impl ModifiablePair<'_> {
    /// The bodies.
    pub fn bodies(&self) -> [BodyTag; 2] {
        self.sides.map(|side| side.body)
    }

    /// The shapes.
    pub fn shapes(&self) -> [ShapeTag; 2] {
        self.sides.map(|side| side.shape)
    }

    /// The shapes' filter data.
    pub fn filter_data(&self) -> [FilterData; 2] {
        self.sides.map(|side| side.filter_data)
    }

    /// The shapes' poses in the world.
    pub fn poses(&self) -> [Pose; 2] {
        self.sides.map(|side| side.pose)
    }

    /// Whether this is a swept impact, which has one point, and not a discrete contact.
    pub fn is_swept(&self) -> bool {
        self.swept
    }

    /// The points.
    pub fn points(&self) -> &[ModifiablePoint] {
        self.points
    }

    /// The points, to change. None can be added.
    pub fn points_mut(&mut self) -> impl ExactSizeIterator<Item = &mut ModifiablePoint> {
        self.points.iter_mut()
    }

    /// Exchanges the first and second shapes. Normals and target velocities turn with them, so it changes no physics.
    pub fn swap(&mut self) {
        self.sides.reverse();
        self.points.iter_mut().for_each(ModifiablePoint::swap);
    }

    /// Makes a shape the first, and says whether it is one of the two.
    pub fn put_first(&mut self, shape: ShapeId) -> bool {
        if self.sides[1].shape.id() == shape {
            self.swap();
        }
        self.sides[0].shape.id() == shape
    }

    /// Sets the factor, from 0 to 10⁶, on each body's inverse mass in this pair. At 0 it does not yield.
    pub fn set_inverse_mass_scales(&mut self, scales: [Real; 2]) {
        self.set_scales(scales, |side| &mut side.mass_scale);
    }

    /// Sets the factor, from 0 to 10⁶, on each body's inverse inertia in this pair. At 0 it is not turned.
    pub fn set_inverse_inertia_scales(&mut self, scales: [Real; 2]) {
        self.set_scales(scales, |side| &mut side.inertia_scale);
    }

    fn set_scales(&mut self, scales: [Real; 2], place: fn(&mut ModifiableSide) -> &mut Real) {
        for (side, scale) in self.sides.iter_mut().zip(scales) {
            set_if_valid(place(side), check::within("a scale", scale, 0.0, MAX_SCALE), &mut self.rejected);
        }
    }
}
