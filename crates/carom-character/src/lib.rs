//! A capsule that moves and slides, climbs steps and slopes, stays on the ground, rides platforms, and pushes and is pushed.
//!
//! A character is a kinematic body with a capsule. The [`CharacterController`] holds only settings, so **all of a
//! character's state is in its world**, and is rolled back and saved with it.
//!
#![doc = concat!("```\n", include_str!("../examples/up_a_kerb.rs"), "```")]
#![forbid(unsafe_code)]

mod blows;
mod controller;
mod depenetration;
mod drive;
mod movement;
mod mover;
mod push;
mod surroundings;

pub use controller::CharacterController;
pub use movement::Movement;
