//! The forces on a wheeled vehicle, whose wheels are casts from one rigid body and no bodies themselves.
//!
//! A [`Vehicle`] describes one, and [`Rolling`] is one in motion. In each step its caller finds the [`Ground`] under each wheel, and
//! applies the forces that come back. **All the wheels are solved together, for the velocities at the end of the step**, so any
//! stiffness is stable, and a braked vehicle holds still on a slope.
//!
#![doc = concat!("```\n", include_str!("../examples/pull_away.rs"), "```")]
#![forbid(unsafe_code)]

mod controls;
mod description;
mod inputs;
mod rolling;
mod tyre;
mod wheel_solver;
mod wheel_state;

pub use controls::Controls;
pub use description::{Vehicle, Wheel};
#[doc(hidden)]
pub use description::{VehicleSettings, WheelSettings};
pub use inputs::{Chassis, Ground};
pub use rolling::Rolling;
pub use wheel_state::WheelState;
