fn main() {
    use carom::prelude::*;

    let mut world = World::new();
    let post = world.add_body(Body::fixed()).unwrap();
    let arm = Body::dynamic().position([0.5, 0.0, 0.0]).mass(2.0).shape(Shape::cuboid([0.5, 0.05, 0.05]));
    let arm = world.add_body(arm).unwrap();
    let hinge = Joint::revolute(post, arm).anchor([0.0; 3]).axis([0.0, 0.0, 1.0]).limits(-1.0, 1.0);
    let hinge = world.add_joint(hinge.motor(Motor::position(0.0, 50.0))).unwrap();

    for _ in 0..60 {
        world.step(1.0 / 60.0).unwrap();
    }
    // The servo holds 2 kg at 0.5 m.
    assert!((world.joint(hinge).unwrap().motor_force() - 9.81).abs() < 0.05);
}
