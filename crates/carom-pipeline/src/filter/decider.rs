//! The rules that can decide whether two shapes collide.

use std::fmt;

/// What decides whether two shapes meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decider {
    /// They are on one body.
    SameBody,
    /// Both bodies are static.
    BothStatic,
    /// A body has been set aside, because its state overflowed.
    SetAside,
    /// Each is a plane, a mesh or a height field.
    NoSolid,
    /// Both are triggers.
    BothTriggers,
    /// A joint ties their bodies, and does not let them collide.
    Joint,
    /// The setting for a kinematic body's pairs.
    KinematicPairs,
    /// The filter shader.
    Shader,
    /// The filter callback. Until their boxes meet it has not been asked, and the flags are the shader's.
    Callback,
    /// The pair keeps an earlier verdict, since it has not been filtered again.
    EarlierVerdict,
    /// They are on neighbouring links of an articulation, or their masks for its own links do not match.
    Articulation,
    /// One of them, or its body, is disabled.
    Disabled,
}

impl fmt::Display for Decider {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::SameBody => "they are on one body",
            Self::BothStatic => "both bodies are static",
            Self::SetAside => "a body has been set aside",
            Self::Disabled => "a shape or a body is disabled",
            Self::NoSolid => "planes, meshes and height fields do not meet each other",
            Self::BothTriggers => "both are triggers",
            Self::Joint => "a joint ties their bodies, and does not let them collide",
            Self::Articulation => "their articulation does not let them collide",
            Self::KinematicPairs => "the setting for kinematic pairs says so",
            Self::Shader => "the shader says so",
            Self::Callback => "the filter callback decides",
            Self::EarlierVerdict => "the pair keeps an earlier verdict until it is filtered again",
        })
    }
}
