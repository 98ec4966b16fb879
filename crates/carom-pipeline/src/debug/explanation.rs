//! Why two shapes do or do not collide and report.

use std::fmt;

use carom_core::{BodyKind, Handle, ShapeId};
use carom_filter::{FilterFlags, PairFlags, Verdict, Warning, WarningKind};

use super::Inspector;
use crate::filter::{CCD_FLAGS, Decider};
use crate::pairs::PairStatus;

/// Why two shapes do or do not collide and report. It is displayed as a few lines for a person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    decider: Decider,
    is_kept: bool,
    flags: PairFlags,
    idle: Vec<Warning>,
    is_touching: bool,
}

impl Explanation {
    /// The rule that decides whether the pair is kept, and with which flags.
    pub fn decider(&self) -> Decider {
        self.decider
    }

    /// Whether the pair is kept. If not, the shapes pass through each other unseen.
    pub fn is_kept(&self) -> bool {
        self.is_kept
    }

    /// The flags that the pair is given.
    pub fn flags(&self) -> PairFlags {
        self.flags
    }

    /// The pair's flags that have an effect.
    pub fn working_flags(&self) -> PairFlags {
        self.idle.iter().fold(self.flags, |flags, warning| flags - warning.flags())
    }

    /// A warning for each set of the pair's flags that has no effect, and for whatever else about the pair cannot work.
    pub fn idle(&self) -> &[Warning] {
        &self.idle
    }

    /// Whether the shapes push each other when they meet.
    pub fn collides(&self) -> bool {
        self.working_flags().contains(PairFlags::SOLVE_CONTACT) && self.working_flags().intersects(PairFlags::DETECTION)
    }

    /// The flags of the events that the pair reports.
    pub fn reports(&self) -> PairFlags {
        let is_detected = self.working_flags().intersects(PairFlags::DETECTION);
        if is_detected { self.working_flags() & PairFlags::EVENTS } else { PairFlags::empty() }
    }

    /// Whether they touched in the last step.
    pub fn is_touching(&self) -> bool {
        self.is_touching
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |flags: PairFlags| if flags.is_empty() { "none".into() } else { flags.to_string() };
        writeln!(formatter, "pair       {}: {}", if self.is_kept { "kept" } else { "dropped" }, self.decider)?;
        writeln!(formatter, "collides   {}", if self.collides() { "yes" } else { "no" })?;
        write!(formatter, "events     {}", listed(self.reports()))?;
        if self.is_kept {
            write!(formatter, "\nflags      {}", listed(self.flags))?;
        }
        self.idle.iter().try_for_each(|warning| write!(formatter, "\nidle       {}", warning.without_shapes()))
    }
}

impl Inspector<'_> {
    /// Explains two live shapes. It asks the shader, but never the filter callback, which may have side effects.
    pub fn explain(&self, shapes: [ShapeId; 2]) -> Explanation {
        let Self { scene, filter, pairs, .. } = *self;
        let colliders = [shapes[0].min(shapes[1]).index(), shapes[0].max(shapes[1]).index()];
        let objects = colliders.map(|collider| scene.filter_object(collider));
        let bodies = colliders.map(|collider| scene.parent(collider));
        let reasons_for_no_pair = [
            (bodies[0].tag == bodies[1].tag, Decider::SameBody),
            (bodies.iter().all(|body| body.kind == BodyKind::Static), Decider::BothStatic),
            (
                colliders.iter().any(|&own| scene.parent(own).is_disabled || !scene.colliders.get(own).enabled),
                Decider::Disabled,
            ),
            (bodies.iter().any(|body| !body.enabled), Decider::SetAside),
            (colliders.iter().all(|&collider| !scene.record(collider).shape.is_solid), Decider::NoSolid),
        ];
        let no_pair = reasons_for_no_pair
            .into_iter()
            .find_map(|(holds, decider)| holds.then_some((decider, Verdict::suppress())));
        let (mut decider, mut verdict) =
            no_pair.or_else(|| filter.built_in_verdict(colliders, &objects, scene)).unwrap_or_else(|| {
                let verdict = filter.shade(colliders, &objects, scene);
                let asks_callback = verdict.filter_flags().contains(FilterFlags::CALLBACK) && filter.callback.is_some();
                (if asks_callback { Decider::Callback } else { Decider::Shader }, verdict)
            });

        // A pair that is not queued to be filtered again keeps the verdict that it has, whatever the rules say now.
        let has_trigger = objects.iter().any(|object| object.is_trigger());
        let pair = pairs.find(colliders).filter(|_| no_pair.is_none()).map(|index| &pairs.records[index as usize]);
        if let Some(pair) = pair {
            let queue = if pair.status == PairStatus::Killed { &filter.refilter_killed } else { &filter.changed };
            let (status, flags) = filter.capabilities.resolve_flags(verdict, has_trigger, |_, _| {});
            if !colliders.iter().any(|&collider| queue.contains(collider))
                && (status == PairStatus::Kept, flags) != (pair.status == PairStatus::Kept, pair.flags)
            {
                verdict = if pair.status == PairStatus::Kept { pair.flags.into() } else { Verdict::suppress() };
                decider = if decider == Decider::Callback { decider } else { Decider::EarlierVerdict };
            }
        }

        let mut idle = Vec::new();
        let warn = |kind, flags| idle.push(Warning::new(kind, flags, shapes));
        let (status, flags) = filter.capabilities.resolve_flags(verdict, has_trigger, warn);
        let has_dynamic_body = bodies.iter().any(|body| body.kind == BodyKind::Dynamic);
        let has_threshold = bodies.iter().any(|body| body.force_threshold.is_finite());
        let has_swept_body = bodies.iter().any(|body| body.is_swept());
        let requirements = [
            (PairFlags::SOLVE_CONTACT, has_dynamic_body, WarningKind::NoDynamicBody),
            (PairFlags::THRESHOLDS, has_threshold, WarningKind::NoThreshold),
            (CCD_FLAGS, has_swept_body, WarningKind::NoSweptBody),
        ];
        for (dependent, is_met, kind) in requirements {
            let unexplained = idle.iter().fold(flags & dependent, |flags, warning| flags - warning.flags());
            idle.extend((!is_met && !unexplained.is_empty()).then(|| Warning::new(kind, unexplained, shapes)));
        }
        let is_kept = status == PairStatus::Kept;
        if is_kept && has_swept_body && !verdict.pair_flags().contains(PairFlags::DETECT_CCD_CONTACT) {
            idle.push(Warning::new(WarningKind::PairNotSwept, PairFlags::empty(), shapes));
        }
        let flags = if is_kept { verdict.pair_flags() & PairFlags::all() } else { flags };
        Explanation { decider, is_kept, flags, idle, is_touching: pair.is_some_and(|pair| pairs.touches(pair, scene)) }
    }
}
