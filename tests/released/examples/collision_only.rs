use carom_core::BodyKind;
use carom_geometry::Geometry;
use carom_math::Rotation;
use carom_pipeline::{Model, ModelError, ProximityIntersection, Space, Stages};
use carom_tasks::Serial;

fn main() -> Result<(), ModelError> {
    let mut space = Space::new(Stages::new().intersection(ProximityIntersection::new(0.5, 0.1)?))?;
    space.add(Model::new(BodyKind::Static, Geometry::Sphere { radius: 1.0 }))?;
    let probe = space.add(Model::new(BodyKind::Dynamic, Geometry::Sphere { radius: 1.0 }))?;

    for x in [3.0, 2.4, 1.9] {
        space.set_pose(probe, [x, 0.0, 0.0], Rotation::identity())?;
        space.reset();
        space.detect(&Serial, 0.01)?;
        space.respond()?;
        for point in space.contacts().flat_map(|contact| contact.points()) {
            println!("at {x} m the gap is {:.2} m", point.separation());
        }
        assert_eq!(space.contacts().count(), usize::from(x < 2.5));
    }
    Ok(())
}
