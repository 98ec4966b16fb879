//! The acceleration of a rod that is let go from the horizontal.

use carom_articulation::{Description, Dynamics, Inertia, LinkJoint, Tree, TreeError, TreeLink, Vector};
use carom_math::nalgebra::Matrix3;

fn main() -> Result<(), TreeError> {
    let mut rod = TreeLink::new("rod");
    rod.inertia =
        Inertia::new(1.0, Vector::new(0.5, 0.0, 0.0), Matrix3::from_diagonal(&[0.0, 1.0 / 12.0, 1.0 / 12.0].into()));
    rod.joints.push(LinkJoint::hinge("pivot", [0.0, 0.0, 1.0]));
    let mut description = Description::default();
    description.links.push(rod);
    let tree = Tree::new(description)?;

    let (mut dynamics, mut acceleration) = (Dynamics::default(), [0.0]);
    dynamics.set_positions(&tree, &[0.0]);
    dynamics.forward_dynamics(&tree, Vector::new(0.0, -9.81, 0.0), &mut acceleration, &mut [0.0]);
    assert!((acceleration[0] + 1.5 * 9.81).abs() < 1e-12);
    Ok(())
}
