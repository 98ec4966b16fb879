use carom_geometry::Geometry;
use carom_math::{Frame, Vec3};
use carom_narrowphase::{Cache, Query, Workspace};

fn main() {
    let cube = Geometry::Cuboid { half_extents: Vec3::new(0.5, 0.5, 0.5) };
    let floor = Geometry::Plane { normal: Vec3::y() };
    let frame = Frame { origin: Vec3::new(0.0, 0.49, 0.0), ..Frame::IDENTITY };

    let query = Query { first: &cube, second: &floor, frame, margin: 0.04, materials: &[] };
    let mut patches = Vec::new();
    Workspace::default().collide(&query, &mut Cache::default(), &mut patches);
    for point in &patches[0].points {
        println!("{:.2?} is {:.3} m deep", patches[0].position(point), -point.separation);
    }
    assert_eq!(patches[0].points.len(), 4);
}
