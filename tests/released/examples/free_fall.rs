use carom_core::{Placement, Velocity};
use carom_math::{Pose, splat};
use carom_solver::{Bodies, Contacts, Force, Mass, Settings, Solver};

fn main() {
    let (mut placements, mut velocities) = ([Placement::from(Pose::identity())], [Velocity::default()]);
    let (masses, forces) = ([Mass::new(1.0, splat(1.0), 0.5)], [Force::default()]);
    let mut solver = Solver::default();
    solver.wake(0, |_| {});

    let bodies = Bodies { placements: &placements, velocities: &velocities, masses: &masses, forces: &forces };
    let contacts = Contacts { links: &mut [], manifolds: &mut [] };
    solver.solve(&carom_tasks::Serial, &Settings::default(), 1.0, bodies, contacts);
    solver.commit(&Settings::default(), 1.0, &mut placements, &mut velocities);
    println!("it falls at {} m/s", -velocities[0].linear.y);
    assert!((velocities[0].linear.y + 9.81).abs() < 1e-4);
}
