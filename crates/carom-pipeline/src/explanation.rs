//! Why two shapes do or do not collide and report.

use std::fmt;

use carom_core::{BodyKind, Handle, ShapeId};
use carom_filter::{FilterFlags, PairFlags, Verdict, Warning, WarningKind};

use crate::Pipeline;
use crate::colliders::Kind;
use crate::pairs::Fate;
use crate::verdicts::SWEPT;

/// What decides whether two shapes meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decider {
    /// They are on one body.
    SameBody,
    /// Both bodies are static.
    BothStatic,
    /// A body has been set aside.
    SetAside,
    /// Each is a plane, a mesh or a height field.
    NoSolid,
    /// Both are triggers.
    BothTriggers,
    /// A joint ties their bodies, and does not let them collide.
    Joint,
    /// The setting for a kinematic body's pairs.
    KinematicPairs,
    /// The shader.
    Shader,
    /// The filter callback. Until their boxes meet it has not been asked, and the flags are the shader's.
    Callback,
    /// The pair keeps an earlier verdict, since it has not been filtered again.
    EarlierVerdict,
}

impl fmt::Display for Decider {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::SameBody => "they are on one body",
            Self::BothStatic => "both bodies are static",
            Self::SetAside => "a body has been set aside",
            Self::NoSolid => "planes, meshes and height fields do not meet each other",
            Self::BothTriggers => "both are triggers",
            Self::Joint => "a joint ties their bodies, and does not let them collide",
            Self::KinematicPairs => "the setting for kinematic pairs says so",
            Self::Shader => "the shader says so",
            Self::Callback => "the filter callback decides",
            Self::EarlierVerdict => "the pair keeps an earlier verdict until it is filtered again",
        })
    }
}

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
    /// What decides.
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

    /// Those of them that have an effect.
    pub fn working_flags(&self) -> PairFlags {
        self.idle.iter().fold(self.flags, |flags, warning| flags - warning.flags())
    }

    /// The rest, each set with its reason, and whatever else cannot work.
    pub fn idle(&self) -> &[Warning] {
        &self.idle
    }

    /// Whether the shapes push each other when they meet.
    pub fn collides(&self) -> bool {
        self.working_flags().contains(PairFlags::SOLVE_CONTACT) && self.working_flags().intersects(PairFlags::DETECTION)
    }

    /// The events that they give.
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

impl Pipeline {
    /// For two live shapes. It asks the shader, and never the callback.
    pub fn explain(&self, shapes: [ShapeId; 2]) -> Explanation {
        let Self { colliders, filtering, pairs, .. } = self;
        let ends = [shapes[0].min(shapes[1]).index(), shapes[0].max(shapes[1]).index()];
        let (objects, owners) = (ends.map(|end| colliders.filter_object(end)), ends.map(|end| colliders.owner_of(end)));
        let obstacles = [
            (owners[0].tag == owners[1].tag, Decider::SameBody),
            (owners.iter().all(|owner| owner.kind == BodyKind::Static), Decider::BothStatic),
            (owners.iter().any(|owner| !owner.enabled), Decider::SetAside),
            (ends.iter().all(|&end| colliders.entry(end).kind >= Kind::Plane), Decider::NoSolid),
        ];
        let obstacle =
            obstacles.into_iter().find_map(|(holds, decider)| holds.then_some((decider, Verdict::suppress())));
        let (mut decider, mut verdict) =
            obstacle.or_else(|| filtering.fixed_verdict(ends, &objects, colliders)).unwrap_or_else(|| {
                let verdict = filtering.shader.filter(&objects[0], &objects[1]);
                let is_handed_on =
                    verdict.filter_flags().contains(FilterFlags::CALLBACK) && filtering.callback.is_some();
                (if is_handed_on { Decider::Callback } else { Decider::Shader }, verdict)
            });

        let has_trigger = objects.iter().any(|object| object.is_trigger());
        let pair = pairs.find(ends).filter(|_| obstacle.is_none()).map(|index| &pairs.records[index as usize]);
        if let Some(pair) = pair {
            let queue = if pair.fate == Fate::Killed { &filtering.revived } else { &filtering.changed };
            let (fate, flags) = filtering.means.judge(verdict, has_trigger, |_, _| {});
            if !ends.iter().any(|&end| queue.contains(end))
                && (fate == Fate::Kept, flags) != (pair.fate == Fate::Kept, pair.flags)
            {
                verdict = if pair.fate == Fate::Kept { pair.flags.into() } else { Verdict::suppress() };
                decider = if decider == Decider::Callback { decider } else { Decider::EarlierVerdict };
            }
        }

        let mut idle = Vec::new();
        let (fate, flags) =
            filtering.means.judge(verdict, has_trigger, |kind, flags| idle.push(Warning::new(kind, flags, shapes)));
        let wanting = [
            (
                owners.iter().all(|owner| owner.kind != BodyKind::Dynamic),
                WarningKind::NoDynamicBody,
                PairFlags::SOLVE_CONTACT,
            ),
            (
                owners.iter().all(|owner| owner.force_threshold.is_infinite()),
                WarningKind::NoThreshold,
                PairFlags::THRESHOLDS,
            ),
            (owners.iter().all(|owner| !owner.is_swept()), WarningKind::NoSweptBody, SWEPT),
        ];
        for (is_lacking, kind, needy) in wanting {
            let unexplained = idle.iter().fold(flags & needy, |flags, warning| flags - warning.flags());
            idle.extend((is_lacking && !unexplained.is_empty()).then(|| Warning::new(kind, unexplained, shapes)));
        }
        let is_kept = fate == Fate::Kept;
        let is_unswept = !verdict.pair_flags().contains(PairFlags::DETECT_CCD_CONTACT);
        if is_kept && is_unswept && owners.iter().any(|owner| owner.is_swept()) {
            idle.push(Warning::new(WarningKind::PairNotSwept, PairFlags::empty(), shapes));
        }
        let flags = if is_kept { verdict.pair_flags() & PairFlags::all() } else { flags };
        Explanation { decider, is_kept, flags, idle, is_touching: pair.is_some_and(|pair| pair.touch.touching) }
    }
}
