//! What continuous collision detection asks of the pipeline: pairs along a path, and the law of an impact.

use carom_bvh::FixedBox;
use carom_core::manifold::RowFlags;
use carom_core::{BodyKind, Material, NONE, Response};
use carom_filter::PairFlags;
use carom_math::{Pose, Real, Vec3, max, min};
use carom_narrowphase::Glide;
use carom_tasks::{Executor, for_each};

use crate::colliders::Colliders;
use crate::pairs::Pair;
use crate::{Collider, ModifiablePoint, NewContact, Pipeline, bounds};

/// A shape's *size*, for the purpose of rule R36, is this share of its inner radius.
const SIZE: Real = 0.75;
/// For a pair to travel its size, one of its two bodies must travel this share of an inner radius.
const MIN_OWN_TRAVEL: Real = 0.5 * SIZE;

/// Paths in a block, when they are judged.
const GRAIN: usize = 64;

/// A body, its glide, and that glide's length in seconds.
pub(crate) type Path = (u32, Glide, Real);

/// Scratch space for choosing the paths to sweep.
#[derive(Debug, Default)]
pub(crate) struct Choosing {
    /// Those that are not fast for their own shapes' size, but may be for a neighbour's.
    slow: Vec<Path>,
    answers: Vec<bool>,
}

/// Says whether each path passes a test.
fn judge(executor: &dyn Executor, paths: &[Path], answers: &mut Vec<bool>, test: impl Fn(&Path) -> bool + Sync) {
    answers.resize(paths.len(), false);
    for_each(executor, (paths, &mut answers[..]), GRAIN, |_, (paths, answers)| {
        paths.iter().zip(answers).for_each(|(path, answer)| *answer = test(path));
    });
}

/// A pair that is to be swept. Each list of two is in its own order, in which a dynamic body comes first.
#[derive(Clone, Copy, Debug)]
pub struct Sweepable<'a> {
    pipeline: &'a Pipeline,
    index: u32,
}

impl<'a> Sweepable<'a> {
    #[inline(always)]
    fn record(&self) -> &'a Pair {
        &self.pipeline.pairs.records[self.index as usize]
    }

    /// Its index, which holds until the next detection.
    #[inline]
    pub fn index(&self) -> u32 {
        self.index
    }

    /// A number that depends on its colliders alone.
    #[inline]
    pub fn key(&self) -> u64 {
        Pair::key(self.record().colliders)
    }

    /// Its colliders.
    #[inline]
    pub fn colliders(&self) -> [&'a Collider; 2] {
        self.record().colliders.map(|collider| self.pipeline.collider(collider))
    }

    /// Its colliders' bodies.
    #[inline]
    pub fn bodies(&self) -> [u32; 2] {
        self.record().colliders.map(|collider| self.pipeline.colliders.body_of(collider))
    }

    /// Asks the cache for its colliders.
    #[inline]
    #[doc(hidden)]
    pub fn prefetch(&self) {
        self.record().colliders.into_iter().for_each(|collider| self.pipeline.colliders.entry(collider).prefetch());
    }

    /// Whether its impacts push.
    #[inline]
    pub fn is_solved(&self) -> bool {
        let pair = self.record();
        let dynamic = self.pipeline.colliders.owner_of(pair.colliders[0]).kind == BodyKind::Dynamic;
        dynamic && pair.trigger == NONE && pair.flags.contains(PairFlags::SOLVE_CONTACT)
    }

    /// Whether it asks for any event.
    #[inline]
    pub fn is_reported(&self) -> bool {
        self.record().flags.intersects(PairFlags::EVENTS)
    }

    /// How far each shape's core reaches from its body's origin, in metres.
    #[inline]
    pub fn reaches(&self) -> [Real; 2] {
        self.record().colliders.map(|collider| self.pipeline.colliders.entry(collider).reach)
    }

    /// The gap at which the shapes meet, in metres.
    #[inline]
    pub fn rest_distance(&self) -> Real {
        if self.record().trigger == NONE { self.pipeline.colliders.rest_distance(self.record().colliders) } else { 0.0 }
    }

    /// The relative travel in a step, in metres, up to which no sweep is needed (rule R36). Within the contact offsets,
    /// discrete detection has already seen all that there is to see.
    #[inline]
    pub fn least_travel(&self) -> Real {
        let (pair, colliders) = (self.record(), &self.pipeline.colliders);
        let size = SIZE * min(colliders.entry(pair.colliders[0]).size, colliders.entry(pair.colliders[1]).size);
        let foreseen = pair.trigger == NONE && pair.flags.contains(PairFlags::DETECT_DISCRETE_CONTACT);
        if foreseen { max(size, colliders.margin(pair.colliders) - self.rest_distance()) } else { size }
    }
}

impl Pipeline {
    /// The least travel in a step, in metres, at which a body may have a pair to sweep. There is none if no body has
    /// continuous collision detection on.
    pub fn min_swept_travel(&self) -> Option<Real> {
        (self.colliders.swept_bodies > 0).then_some(MIN_OWN_TRAVEL * self.colliders.min_size)
    }

    /// Keeps and covers the paths of the bodies that may have a pair to sweep. `travel` is how far a body's fastest point goes, in
    /// metres. Only what is near a path decides, so that distant bodies change nothing.
    pub fn keep_fast(
        &mut self,
        executor: &dyn Executor,
        paths: &mut Vec<(u32, Glide, Real)>,
        travel: impl Fn(u32) -> Real + Sync,
    ) {
        let outruns = |body: u32, size: Real| travel(body) > MIN_OWN_TRAVEL * size;
        let is_fast_alone = |colliders: &Colliders, body: u32| {
            let mut own = colliders.of_body.members(body).map(|id| colliders.entry(id));
            own.any(|entry| entry.ccd && outruns(body, entry.size))
        };
        let Self { colliders, finder, refitter, choosing: Choosing { slow, answers }, .. } = self;
        judge(executor, paths, answers, |&(body, ..)| is_fast_alone(colliders, body));
        let mut is_fast = answers.iter();
        slow.clear();
        slow.extend(paths.extract_if(.., |_| is_fast.next() == Some(&false)));
        refitter.widen(executor, finder, colliders, paths);
        judge(executor, slow, answers, |&(body, ref glide, duration)| {
            let meets_one = |id: u32| {
                let (entry, mut met) = (colliders.entry(id), false);
                let path = bounds::widened(entry, finder.bounds(id), glide, duration).unwrap_or(*finder.bounds(id));
                finder.visit_nearest_first(&FixedBox::new(&path), if path.is_empty() { -1.0 } else { 0.0 }, |other| {
                    let is_swept = entry.ccd || colliders.entry(other).ccd && colliders.owner_of(other).is_swept();
                    met = is_swept
                        && colliders.body_of(other) != body
                        && outruns(body, min(entry.size, colliders.entry(other).size));
                    if met { -1.0 } else { 0.0 }
                });
                met
            };
            colliders.of_body.members(body).any(meets_one)
        });
        let fast_alone = paths.len();
        paths.extend(slow.iter().zip(&*answers).filter_map(|(path, &meets_one)| meets_one.then_some(path)));
        refitter.widen(executor, finder, colliders, &paths[fast_alone..]);
        self.cover(executor, &[]);
    }

    /// Widens the boxes of some bodies over their paths, each a glide and its length in seconds, and filters the new pairs.
    pub fn cover(&mut self, executor: &dyn Executor, paths: &[(u32, Glide, Real)]) {
        let Self { colliders, finder, pairs, filtering, overlaps, refitter, .. } = self;
        refitter.widen(executor, finder, colliders, paths);
        if !finder.moved().is_empty() {
            self.counts.new_pairs += overlaps.add_met(executor, finder, pairs, colliders, filtering);
            self.counts.pairs = self.counts.pairs.max(pairs.pool.in_use());
        }
    }

    /// The pairs of a body that are to be swept (rule F40).
    #[inline]
    pub fn sweepables_of(&self, body: u32) -> impl Iterator<Item = Sweepable<'_>> {
        let all =
            self.colliders_of(body).flat_map(|collider| self.pairs.of(collider)).map(|index| self.sweepable(index));
        all.filter(|pair| {
            let Pair { flags, colliders, .. } = pair.record();
            flags.contains(PairFlags::DETECT_CCD_CONTACT)
                && colliders.iter().any(|&end| self.colliders.owner_of(end).is_swept())
        })
    }

    /// Whether all that pushes on a body is static, rigid and undriven, and so cannot give it energy.
    pub fn has_passive_contacts(&self, body: u32) -> bool {
        let contacts = &self.pairs.contacts;
        let pairs = self.colliders_of(body).flat_map(|collider| self.pairs.of(collider));
        let manifolds = pairs.flat_map(|index| contacts.chain(self.pairs.records[index as usize].in_force()));
        let mut solved = manifolds.map(|id| &contacts.links[contacts.position(id)]).filter(|link| link.is_solved());
        solved.clone().next().is_some()
            && solved.all(|link| link.partner == BodyKind::Static && !link.extras.contains(RowFlags::EXTENDED_ROWS))
    }

    /// A pair that is to be swept, by its index.
    #[inline]
    pub fn sweepable(&self, index: u32) -> Sweepable<'_> {
        Sweepable { pipeline: self, index }
    }

    /// The response of a solved pair's impacts on a triangle, unless a user's code must see each or it needs a warning.
    #[inline]
    pub fn known_response(&self, materials: &[Material], pair: u32, triangle: u32) -> Option<Response> {
        let pair = Some(&self.pairs.records[pair as usize]).filter(|pair| !pair.is_modifiable())?;
        self.responding.known_response(materials, &NewContact::new(&self.colliders, pair.colliders, triangle))
    }

    /// Gives an impact its response, and shows it to the contact modifier. `poses` are the bodies' placements. Returns
    /// the point, and the factors on the bodies' inverse masses and on their inverse inertias.
    #[inline]
    pub fn respond_to_impact(
        &mut self,
        materials: &[Material],
        (pair, poses): (u32, [Pose; 2]),
        (position, normal, triangle): (Vec3, Vec3, u32),
    ) -> (ModifiablePoint, [[Real; 2]; 2]) {
        let pair = self.pairs.records[pair as usize];
        let contact = NewContact::new(&self.colliders, pair.colliders, triangle);
        let response = match pair.trigger {
            NONE => self.responding.respond_to_one(materials, contact, &mut self.filtering.warnings),
            _ => Response::default(),
        };
        let mut point = [ModifiablePoint::new(position, normal, response, triangle, contact.materials)];
        let mut scales = [[1.0; 2]; 2];
        if pair.is_modifiable() {
            let limits =
                self.modification.call(&mut point, true, (&pair, &self.colliders, poses), &mut self.filtering.warnings);
            scales = [limits.mass_scale, limits.inertia_scale];
        }
        (point[0], scales)
    }
}
