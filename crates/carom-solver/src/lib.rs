//! Slices of bodies and contact manifolds, and joints, in; motion and impulses out. The solver knows no shape.
//!
//! It takes soft substeps with a relaxing pass, after Erin Catto's "Solver2D", eight manifolds at a time. Manifolds
//! keep a colour for life, and no two of one colour share a dynamic body, so a colour's lanes and threads cannot
//! affect each other: **a result depends on the colours, and never on batches, groups, threads or SIMD level.**
//!
//! ```
//! use carom_core::{Placement, Velocity};
//! use carom_math::{Pose, splat};
//! use carom_solver::{Bodies, Contacts, Force, Mass, Settings, Solver};
//!
//! let (mut placements, mut velocities) = ([Placement::from(Pose::identity())], [Velocity::default()]);
//! let (masses, forces) = ([Mass::new(1.0, splat(1.0), 0.5)], [Force::default()]);
//! let mut solver = Solver::default();
//! solver.wake(0, |_| {});
//!
//! let bodies = Bodies { placements: &placements, velocities: &velocities, masses: &masses, forces: &forces };
//! let contacts = Contacts { links: &mut [], manifolds: &mut [] };
//! solver.solve(&carom_tasks::Serial, &Settings::default(), 1.0, bodies, contacts);
//! solver.commit(&Settings::default(), 1.0, &mut placements, &mut velocities);
//! assert!((velocities[0].linear.y + 9.81).abs() < 1e-4);
//! ```

mod body;
mod colours;
mod contact;
mod group;
mod islands;
mod joint;
mod mass;
mod plan;
mod schedule;
mod settings;
#[expect(unsafe_code, reason = "threads write scattered rows of one slice, which the borrow checker cannot follow")]
mod sharing;
mod sleep;
mod solver;
mod twists;

pub use joint::{Drive, Fitting, Joint};
pub use mass::{Force, LockedAxes, Mass};
pub use settings::{MOST_SPEED, Settings};
pub use solver::{Bodies, Contacts, Counts, Solver};
