//! Scene queries. They only read, so any number of threads may make them at once, and they see every edit so far.

mod probe;
mod search;

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use carom_broadphase::PairFinder;
use carom_core::{BodyId, BodyKind, BodyTag, Handle, InvalidValue, ShapeTag, check};
use carom_filter::{Attributes, FilterData, FilterFlags, FilterObject, LayerShader, PairFlags, Shader};
use carom_math::{Real, max};
use carom_tasks::{Executor, for_each};

use self::probe::CheckedProbe;
pub use self::probe::Probe;
pub use self::search::Hit;
use self::search::ShapeSearch;
use crate::colliders::{ColliderRecord, Scene};

/// Probes in one task of a batch: some tens of microseconds of work.
const GRAIN: usize = 64;

/// A shape that a probe is about to be tested against.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    body: BodyTag,
    shape: ShapeTag,
    object: FilterObject,
}

impl Target {
    /// Its body.
    pub fn body(&self) -> BodyTag {
        self.body
    }

    /// The shape.
    pub fn shape(&self) -> ShapeTag {
        self.shape
    }

    /// What moves its body.
    pub fn kind(&self) -> BodyKind {
        self.object.attributes().kind()
    }

    /// Whether it is a trigger.
    pub fn is_trigger(&self) -> bool {
        self.object.is_trigger()
    }

    /// Its filter data.
    pub fn filter_data(&self) -> FilterData {
        self.object.data()
    }
}

type Predicate<'f> = dyn Fn(&Target) -> bool + Send + Sync + 'f;

/// Asks what [probes](Probe) find. It sees every shape but the triggers, and each of its filters narrows that further.
///
/// An answer depends on the shapes alone, and never on the broad phase or on the order in which it was edited.
// What the filters borrow is kept apart from the world's lifetime, so that dropping a query does not hold the world. A loop over
// its hits can then edit that.
#[must_use]
pub struct SceneQuery<'a, F: ?Sized = Predicate<'static>> {
    search: ShapeSearch<'a>,
    shader: &'a dyn Shader,
    executor: &'a dyn Executor,
    triggers: bool,
    has_layers: bool,
    solid_to: Vec<FilterData>,
    filters: Vec<Box<F>>,
}

impl<'a, 'f> SceneQuery<'a, Predicate<'f>> {
    pub(crate) fn new(
        scene: Scene<'a>,
        finder: &'a PairFinder,
        shader: &'a dyn Shader,
        executor: &'a dyn Executor,
    ) -> Self {
        Self {
            search: ShapeSearch { scene, finder, origin: Default::default() },
            shader,
            executor,
            triggers: false,
            has_layers: false,
            solid_to: Vec::new(),
            filters: Vec::new(),
        }
    }

    /// Includes triggers.
    pub fn with_triggers(self) -> Self {
        Self { triggers: true, ..self }
    }

    /// Includes only the shapes that pass a test, which may be asked of any shapes, in any order.
    pub fn filter(mut self, test: impl Fn(&Target) -> bool + Send + Sync + 'f) -> Self {
        self.filters.push(Box::new(test));
        self
    }

    /// Leaves out the shapes of a body.
    pub fn excluding(self, body: BodyId) -> Self {
        self.filter(move |target| target.body.id() != body)
    }

    /// Includes only the shapes that belong to one of these layers of the default shader. Under a shader that
    /// [has none](Shader::has_layers) the query is refused: use [`filter`](Self::filter) there.
    pub fn layers(self, mask: u32) -> Self {
        Self { has_layers: true, ..self }
            .filter(move |target| LayerShader::membership(target.filter_data()) & mask != 0)
    }

    /// Includes only the shapes that the shader says would stop a dynamic shape with this filter data.
    pub fn solid_to(mut self, data: FilterData) -> Self {
        self.solid_to.push(data);
        self
    }

    /// The hit with the least distance, if there is one. Of equals, that with the lowest shape handle and triangle.
    ///
    /// # Errors
    /// If a value of the probe is not finite or is out of range, its direction is zero, or its shape is no solid.
    pub fn nearest(&self, probe: &Probe) -> Result<Option<Hit>, InvalidValue> {
        let mut best: Option<Hit> = None;
        self.run(&self.check(probe)?, |hit| {
            let least = best.filter(|best| best.order(&hit).is_lt()).unwrap_or(hit);
            max(best.insert(least).distance(), 0.0)
        });
        Ok(best)
    }

    /// Whether there is a hit. It stops at the first that it finds.
    ///
    /// # Errors
    /// As for [`nearest`](Self::nearest).
    pub fn any(&self, probe: &Probe) -> Result<bool, InvalidValue> {
        let mut any = false;
        self.run(&self.check(probe)?, |_| {
            any = true;
            -1.0
        });
        Ok(any)
    }

    /// The nearest hit on each shape, sorted by distance and then by handle.
    ///
    /// # Errors
    /// As for [`nearest`](Self::nearest).
    pub fn all(&self, probe: &Probe) -> Result<Vec<Hit>, InvalidValue> {
        let (probe, mut all) = (self.check(probe)?, Vec::new());
        self.run(&probe, |hit| {
            all.push(hit);
            probe.limit
        });
        all.sort_unstable_by(Hit::order);
        Ok(all)
    }

    /// The [nearest](Self::nearest) hit of each of many probes, found on the world's threads.
    ///
    /// # Errors
    /// Those of the first probe that has one.
    pub fn nearest_of_each(&self, probes: &[Probe]) -> Result<Vec<Option<Hit>>, InvalidValue> {
        let (mut hits, first_error) = (vec![None; probes.len()], AtomicUsize::new(usize::MAX));
        for_each(self.executor, (0..probes.len(), &mut hits[..]), GRAIN, |_, (indices, hits)| {
            for (index, hit) in indices.zip(hits) {
                match self.nearest(&probes[index]) {
                    Ok(nearest) => *hit = nearest,
                    Err(_) => _ = first_error.fetch_min(index, Ordering::Relaxed),
                }
            }
        });
        probes.get(first_error.into_inner()).map(|probe| self.check(probe)).transpose().map(|_| hits)
    }

    fn check<'p>(&self, probe: &'p Probe) -> Result<CheckedProbe<'p>, InvalidValue> {
        let fault = "the world's shader has no layers, so a query cannot select by them: use `filter`";
        check::that(!self.has_layers || self.shader.has_layers(), fault).and_then(|()| probe.checked())
    }

    fn would_stop(&self, target: &Target, data: FilterData) -> bool {
        let verdict =
            self.shader.filter(&FilterObject::new(Attributes::new(BodyKind::Dynamic, false), data), &target.object);
        let is_kept = !verdict.filter_flags().intersects(FilterFlags::KILL | FilterFlags::SUPPRESS);
        is_kept && !target.is_trigger() && verdict.pair_flags().contains(PairFlags::SOLVE_CONTACT)
    }

    fn run(&self, probe: &CheckedProbe<'_>, mut found: impl FnMut(Hit) -> Real) {
        let scene = self.search.scene;
        let passes_filters = |record: &ColliderRecord| {
            let index = record.id.index();
            let target =
                Target { body: scene.parent(index).tag, shape: record.tag(), object: scene.filter_object(index) };
            self.filters.iter().all(|test| test(&target))
                && self.solid_to.iter().all(|&data| self.would_stop(&target, data))
        };
        let filter = |record: &ColliderRecord| {
            (self.triggers || !record.collider.trigger)
                && (self.filters.is_empty() && self.solid_to.is_empty() || passes_filters(record))
        };
        ShapeSearch { origin: probe.origin, ..self.search }.run(probe, &filter, &mut found);
    }
}

impl<F: ?Sized> fmt::Debug for SceneQuery<'_, F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SceneQuery").field("filters", &self.filters.len()).finish_non_exhaustive()
    }
}
