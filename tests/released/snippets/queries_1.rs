fn main() -> Result<(), impl std::fmt::Debug> {
    use carom::prelude::*;

    let mut world = World::new();
    let wall = world.add_body(Body::fixed().position([5.0, 0.0, 0.0]).shape(Shape::cuboid([1.0, 2.0, 2.0])))?;
    let player = world.add_body(Body::kinematic().shape(Shape::capsule(0.3, 0.6)))?;

    let shot = Probe::ray([0.0; 3], [1.0, 0.0, 0.0]).within(100.0);
    let hit = world.query().excluding(player).nearest(&shot)?.expect("the wall is in the way");
    assert_eq!((hit.body().id(), hit.distance(), hit.normal()), (wall, 4.0, -Vec3::x()));

    let blast = Probe::overlap(Geometry::Sphere { radius: 4.5 }, [0.0; 3]);
    assert_eq!(world.query().all(&blast)?.len(), 2);
    Ok::<(), carom::Error>(())
}
