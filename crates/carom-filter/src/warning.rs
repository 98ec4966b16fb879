//! Warnings about flags and settings that can have no effect as they were given.

use std::fmt;

use carom_core::ShapeId;

use crate::PairFlags;

/// Why some flags, or a pair as a whole, have no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// The pair has neither `DETECT_DISCRETE_CONTACT` nor `DETECT_CCD_CONTACT`, so it never touches.
    NoDetection,
    /// The pair neither solves nor reports.
    NoPurpose,
    /// A pair with a trigger reports only that a touch was found or lost, and it has other flags.
    IdleOnTrigger,
    /// The pair has `NOTIFY_TOUCH_CCD` without `DETECT_CCD_CONTACT`.
    NoSweptDetection,
    /// The pair asks for points or extra data, but for no event whose report could carry them.
    NoReportToJoin,
    /// The pair asks for swept contacts, and the world has no CCD passes.
    WorldDoesNotSweep,
    /// A body of the pair has continuous collision detection on, and the world has no CCD passes.
    BodyNotSwept,
    /// The pair has `MODIFY_CONTACTS`, and the world has no contact modifier.
    NoModifier,
    /// A bit that is not a flag was set, and is ignored.
    NotAFlag,
    /// The verdict has both `KILL` and `SUPPRESS`, which together act as `SUPPRESS`.
    KillAndSuppress,
    /// The verdict asks for the callback and there is none, so the shader's answer stands.
    NoCallback,
    /// The contact modifier gave a value that is out of range or not finite, which was not applied.
    BadModification,
    /// A material has a stiffness or a damping without `COMPLIANT_CONTACT`, so it is rigid.
    IdleSpring,
    /// The contact manager gave a value that is out of range or not finite, so the contact is rigid and smooth.
    BadResponse,
    /// The pipeline was assembled without an intersection method, so the discrete one is used.
    NoIntersectionMethod,
    /// The pipeline was assembled without a broad phase, so the default one is used.
    NoBroadPhase,
    /// The pipeline was assembled without a narrow phase, so the default one is used.
    NoNarrowPhase,
    /// The pipeline was assembled without a contact manager, so the default one is used.
    NoContactManager,
    /// The alarm distance is no greater than the contact distance, so it is raised by the default contact offsets.
    AlarmTooShort,
    /// Neither body is dynamic, so solving does nothing. Only an explanation of a pair gives this.
    NoDynamicBody,
    /// The pair asks for force events, and neither body has a force threshold. Only an explanation gives this.
    NoThreshold,
    /// Neither body moves with continuous collision detection on. Only an explanation gives this.
    NoSweptBody,
    /// A body has continuous collision detection on, and the pair lacks `DETECT_CCD_CONTACT`.
    PairNotSwept,
}

impl WarningKind {
    /// The flags of a kept pair that have no effect in any world, with the reason for each set.
    pub fn of_flags(flags: PairFlags, has_trigger: bool) -> impl Iterator<Item = (Self, PairFlags)> {
        let detects = flags.intersects(PairFlags::DETECTION);
        let possible_events =
            if has_trigger { PairFlags::TRIGGER_DEFAULT & PairFlags::EVENTS } else { PairFlags::EVENTS };
        let (reports, has_contacts) = (flags.intersects(possible_events), detects && !has_trigger);
        let solves = has_contacts && flags.contains(PairFlags::SOLVE_CONTACT);
        let flags_if = |kind, condition: bool, ineffective: PairFlags| {
            (condition && flags.intersects(ineffective)).then_some((kind, flags & ineffective))
        };
        let on_trigger =
            flags_if(Self::IdleOnTrigger, detects && has_trigger, !(possible_events | PairFlags::DETECTION));
        let data_without_event = flags_if(
            Self::NoReportToJoin,
            has_contacts && !reports,
            PairFlags::NOTIFY_CONTACT_POINTS | PairFlags::EXTRA_DATA,
        );
        let explained = on_trigger.is_some() || data_without_event.is_some();
        [
            (!detects).then_some((Self::NoDetection, flags)),
            on_trigger,
            flags_if(
                Self::NoSweptDetection,
                has_contacts && !flags.contains(PairFlags::DETECT_CCD_CONTACT),
                PairFlags::NOTIFY_TOUCH_CCD,
            ),
            data_without_event,
            (detects && !solves && !reports && !explained).then_some((Self::NoPurpose, flags)),
        ]
        .into_iter()
        .flatten()
    }

    fn reason(self) -> &'static str {
        match self {
            Self::NoDetection => "the pair has neither DETECT_DISCRETE_CONTACT nor DETECT_CCD_CONTACT",
            Self::NoPurpose => "the pair neither solves nor reports",
            Self::IdleOnTrigger => "a trigger pair gives only found and lost",
            Self::NoSweptDetection => "the pair lacks DETECT_CCD_CONTACT",
            Self::NoReportToJoin => "the pair asks for no touch or force event to carry the data",
            Self::WorldDoesNotSweep => "this world has no CCD passes",
            Self::BodyNotSwept => "a body has CCD on, but this world has no CCD passes",
            Self::IdleSpring => "a material's stiffness and damping have no effect without COMPLIANT_CONTACT",
            Self::BadResponse => {
                "the contact manager gave a value that is out of range or not finite, so the contact is rigid and smooth"
            }
            Self::NoIntersectionMethod => "the pipeline has no intersection method, so the discrete one is used",
            Self::NoBroadPhase => "the pipeline has no broad phase, so the default one is used",
            Self::NoNarrowPhase => "the pipeline has no narrow phase, so the default one is used",
            Self::NoContactManager => "the pipeline has no contact manager, so the default one is used",
            Self::AlarmTooShort => {
                "the alarm distance is no greater than the contact distance, so it is raised by the default contact offsets"
            }
            Self::NoDynamicBody => "neither body is dynamic",
            Self::NoThreshold => "neither body has a force threshold",
            Self::PairNotSwept => "a body has CCD on, and the pair lacks DETECT_CCD_CONTACT",
            Self::NoSweptBody => "neither body moves with CCD on",
            Self::NoModifier => "this world has no contact modifier",
            Self::NotAFlag => "the bit 0x8000 is not a pair flag, and is ignored",
            Self::KillAndSuppress => "KILL and SUPPRESS together act as SUPPRESS",
            Self::NoCallback => {
                "CALLBACK was asked for but this world has no filter callback, so the shader's answer stands"
            }
            Self::BadModification => {
                "the contact modifier gave a value that is out of range or not finite, which was not applied"
            }
        }
    }
}

/// Something that was asked for and cannot work, and the first pair that asked for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    flags: PairFlags,
    shapes: Option<[ShapeId; 2]>,
}

impl Warning {
    /// From its parts.
    pub fn new(kind: WarningKind, flags: PairFlags, shapes: [ShapeId; 2]) -> Self {
        Self { kind, flags, shapes: Some(shapes) }
    }

    /// A warning about the pipeline as a whole, which names no shapes.
    #[doc(hidden)]
    pub fn for_pipeline(kind: WarningKind) -> Self {
        Self { kind, flags: PairFlags::empty(), shapes: None }
    }

    /// What is wrong.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// The flags that have no effect, if it is about any.
    pub fn flags(&self) -> PairFlags {
        self.flags
    }

    /// The pair, if it is about one.
    pub fn shapes(&self) -> Option<[ShapeId; 2]> {
        self.shapes
    }

    /// The message, with the caller's own names for the shapes.
    pub fn describe<N: fmt::Display>(&self, name: impl Fn(ShapeId) -> N) -> String {
        let pair = self.shapes.map(|shapes| format!("between {} and {}, ", name(shapes[0]), name(shapes[1])));
        let verb = if self.flags.bits().count_ones() == 1 { "has" } else { "have" };
        let ineffective =
            if self.flags.is_empty() { String::new() } else { format!("{} {verb} no effect: ", self.flags) };
        pair.unwrap_or_default() + &ineffective + self.kind.reason()
    }

    /// The same warning without its shapes, for a message that has named them already.
    #[must_use]
    #[doc(hidden)]
    pub fn without_shapes(self) -> Self {
        Self { shapes: None, ..self }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.describe(|shape| shape))
    }
}
