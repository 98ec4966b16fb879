use carom_geometry::{ConvexHull, Geometry, GeometryError};

fn main() -> Result<(), GeometryError> {
    let corner = ConvexHull::new([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]])?;
    let properties = Geometry::Hull(corner).mass_properties(600.0);
    println!("it has {} kg, centred at {:?}", properties.mass(), properties.centre());
    assert!((properties.mass() - 100.0).abs() < 1e-3);
    Ok(())
}
