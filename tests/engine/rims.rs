//! A weight near the edge of a plate. While it stands over the face that the plate lies on, statics says that nothing moves.

use std::f32::consts::TAU;

use carom::math::scaled_axis;

use crate::support::*;

const RADIUS: Real = 0.1;
const HALF_HEIGHT: Real = 0.01;

fn on_circle(radius: Real, angle: Real, height: Real) -> Vec3 {
    rotation_about(Vec3::y() * angle) * Vec3::new(radius, height, 0.0)
}

/// The most that a plate of 1 kg tilts in a second, in radians, with a small cube of some mass at a place on it.
fn tilt_under(support: Body, plate: Shape, place: Vec3, mass: Real) -> Result<Real, carom::Error> {
    let mut world = awake().build()?;
    world.add_body(support)?;
    let plate = world.add_body(Body::dynamic().position([0.0, HALF_HEIGHT, 0.0]).mass(1.0).shape(plate))?;
    let above = place + Vec3::y() * (2.0 * HALF_HEIGHT + 0.004);
    world.add_body(Body::dynamic().position(above).mass(mass).shape(Shape::cuboid([0.004; 3])))?;
    let mut most: Real = 0.0;
    for _ in 0..60 {
        run(&mut world, 1);
        most = greatest([most, scaled_axis(world.body(plate)?.rotation()).xz().norm()]);
    }
    Ok(most)
}

/// Adds a disc of 1 kg that lies at a place on y = 0, with 20 kg at a share of its radius from the origin.
fn add_loaded_disc(world: &mut World, [x, z]: [Real; 2], share: Real, angle: Real) -> Result<BodyId, carom::Error> {
    let disc = Body::dynamic().position([x, HALF_HEIGHT, z]).mass(1.0);
    let disc = world.add_body(disc.shape(Shape::cylinder(RADIUS, HALF_HEIGHT)))?;
    let above = on_circle(share * RADIUS, angle, 2.0 * HALF_HEIGHT + 0.004);
    world.add_body(Body::dynamic().position(above).mass(20.0).shape(Shape::cuboid([0.004; 3])))?;
    Ok(disc)
}

fn pedestal(radius: Real) -> Body {
    Body::fixed().position([0.0, -0.1, 0.0]).shape(Shape::cylinder(radius, 0.1))
}

/// Each plate, with the radius of the circle inside it.
fn plates() -> Vec<(Shape, Real)> {
    let polygon = |sides: usize| {
        let corner =
            |at: usize| on_circle(RADIUS, TAU * (at / 2) as Real / sides as Real, [-1.0, 1.0][at % 2] * HALF_HEIGHT);
        let hull = carom::ConvexHull::new((0..2 * sides).map(corner)).unwrap();
        (Shape::new(hull), RADIUS * libm::cosf(0.5 * TAU / sides as Real))
    };
    let round = [Shape::cylinder(RADIUS, HALF_HEIGHT), Shape::tapered_cylinder(RADIUS, 0.99 * RADIUS, HALF_HEIGHT)];
    round.map(|shape| (shape, RADIUS)).into_iter().chain([5, 6, 8, 24].map(polygon)).collect()
}

#[test]
fn a_weight_near_the_rim_does_not_tip_a_plate() -> Outcome {
    let plane = Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]));
    let table_edge = Body::fixed().position([0.3 * RADIUS - 1.0, -1.0, 0.0]).shape(Shape::cuboid([1.0; 3]));
    let supports = [table_edge, floor(), plane, Body::fixed().shape(Shape::new(flat_mesh(8, 0.09))), pedestal(0.15)];
    let mut random = fastrand::Rng::with_seed(7);
    for (number, support) in supports.iter().enumerate() {
        for ((plate, radius), mass) in plates().iter().flat_map(|plate| [(plate, 5.0), (plate, 100.0)]) {
            let mut place = on_circle(0.94 * radius, TAU * random.f32(), 0.0);
            place.x = if number == 0 { -place.x.abs() } else { place.x };
            let tilt = tilt_under(support.clone(), plate.clone(), place, mass)?;
            assert!(tilt < 1e-3, "{mass} kg at {place:?} on support {number} tilts it by {tilt}");
        }
    }
    Ok(())
}

#[test]
fn a_point_that_has_followed_its_load_names_the_triangle_under_it() -> Outcome {
    for angle in [0.3, 1.2, 2.5, 4.0, 5.1] {
        let (mut world, mesh) = (awake().build()?, flat_mesh(16, 0.023));
        world.add_body(Body::fixed().shape(Shape::new(mesh.clone())))?;
        let plate = add_loaded_disc(&mut world, [0.004, 0.007], 0.85, angle)?;
        run(&mut world, 20);
        let points = world.body(plate)?.contacts().flat_map(|contact| contact.points());
        let on_mesh: Vec<_> = points.filter_map(|point| Some((point.position(), point.triangles()[1]?))).collect();
        assert_eq!(on_mesh.len(), 4);
        for (position, triangle) in on_mesh {
            let corners = mesh.triangles()[triangle as usize].map(|corner| mesh.vertices()[corner as usize]);
            let middle = corners.iter().sum::<Vec3>() / 3.0;
            assert!((position - middle).norm() < 0.75 * 0.023, "{position:?} is not on triangle {triangle}");
        }
    }
    Ok(())
}

#[test]
fn a_loaded_plate_follows_ground_that_is_lowered() -> Outcome {
    let mut world = awake().build()?;
    let field = carom::HeightField::new([0.0; 81], 9, [0.07; 2])?;
    let ground = world.add_body(Body::fixed().shape(Shape::new(field)))?;
    let plate = add_loaded_disc(&mut world, [0.0; 2], 0.9, 0.8)?;
    run(&mut world, 20);
    let ground = first_shape(&world, ground);
    world.shape_mut(ground)?.set_heights([0, 0], 9, &[-0.001; 81])?;
    run(&mut world, 20);
    assert_near(world.body(plate)?.position().y, HALF_HEIGHT - 0.001, 1e-4);
    Ok(())
}

#[test]
fn a_plate_across_two_materials_has_each_point_on_its_own() -> Outcome {
    for angle in [0.4, 0.8, 1.2, -0.8] {
        let (mut world, mesh) = (awake().build()?, flat_mesh(10, 0.03));
        let (rough, ice) = (world.default_material(), world.add_material(Material::new().friction(0.0))?);
        let is_rough = |corners: &[u32; 3]| corners.iter().all(|&at| mesh.vertices()[at as usize].x < -0.029);
        let materials: Vec<_> = mesh.triangles().iter().map(|own| if is_rough(own) { rough } else { ice }).collect();
        world.add_body(Body::fixed().shape(Shape::new(mesh.clone()).triangle_materials(materials.clone())))?;
        let plate = add_loaded_disc(&mut world, [0.0; 2], 0.88, angle)?;
        run(&mut world, 10);
        let points = world.body(plate)?.contacts().flat_map(|contact| contact.points());
        let under: Vec<_> = points.filter_map(|point| Some(materials[point.triangles()[1]? as usize])).collect();
        assert!(under.len() == 8 && under.chunks(4).all(|patch| patch == [patch[0]; 4]), "{under:?}");
    }
    Ok(())
}

/// With 9 kg on it, the two have their centre of mass 0.9 of the way to the weight.
#[test]
fn a_plate_on_a_narrow_pedestal_tips_only_when_the_load_is_past_its_rim() -> Outcome {
    for angle in [0.0, 0.4, 0.8, 2.0] {
        let tilt = |share: Real| {
            let place = on_circle(share * 0.05 / 0.9, angle, 0.0);
            tilt_under(pedestal(0.05), Shape::cylinder(RADIUS, HALF_HEIGHT), place, 9.0)
        };
        let (inside, outside) = (tilt(0.93)?, tilt(1.07)?);
        assert!(inside < 1e-3 && outside > 0.1, "at {angle} rad it tilts by {inside} and {outside}");
    }
    Ok(())
}

#[test]
fn a_disc_that_overhangs_a_ledge_touches_it_where_its_rim_does() -> Outcome {
    for share in [0.2, 0.35, 0.5] {
        let (mut world, edge) = (awake().build()?, share * RADIUS);
        world.add_body(Body::fixed().position([edge - 1.0, -1.0, 0.0]).shape(Shape::cuboid([1.0; 3])))?;
        let disc = Body::dynamic().position([0.0, HALF_HEIGHT, 0.0]).shape(Shape::cylinder(RADIUS, HALF_HEIGHT));
        let disc = world.add_body(disc)?;
        run(&mut world, 10);
        let points = world.body(disc)?.contacts().flat_map(|contact| contact.points()).map(|point| point.position());
        let at_edge = Vec::from_iter(points.filter(|point| point.x > 0.99 * edge));
        assert!(!at_edge.is_empty());
        at_edge.iter().for_each(|point| assert_near(point.xz().norm(), RADIUS, 1e-3 * RADIUS));
    }
    Ok(())
}

#[test]
fn a_coin_on_the_seam_of_a_wide_floor_has_no_point_beyond_its_rim() -> Outcome {
    const COIN: Real = 0.016;
    let corners =
        [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]].map(|[x, z]: [Real; 2]| [100.0 * x, 0.0, 100.0 * z]);
    let ground = Shape::new(TriangleMesh::new(corners, [[0, 1, 2], [0, 2, 3]])?);
    for at in 0..20 {
        let (mut world, place) =
            (awake().build()?, Vec3::new(0.1 * at as Real + 0.05 * COIN * at as Real, 0.001, 0.1 * at as Real));
        world.add_body(Body::fixed().shape(ground.clone()))?;
        let coin = world.add_body(Body::dynamic().position(place).shape(Shape::cylinder(COIN, 0.001)))?;
        run(&mut world, 5);
        let points = world.body(coin)?.contacts().flat_map(|contact| contact.points());
        assert_near(greatest(points.map(|point| (point.position() - place).xz().norm())), COIN, 0.01 * COIN);
    }
    Ok(())
}
