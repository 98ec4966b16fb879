//! The values of materials, how they combine, which triangle has which, and the offsets.

use carom::Error;
use carom::pipeline::Response;

use crate::support::*;

/// Rules M1, M26 and M31.
#[test]
fn values_out_of_range_are_refused() {
    let (plain, mut world) = (Material::new(), World::new());
    let setters: [fn(Material, Real) -> Material; 6] = [
        Material::static_friction,
        Material::dynamic_friction,
        Material::restitution,
        Material::rolling_resistance,
        |material, stiffness| material.compliant(stiffness, 0.0),
        |material, damping| material.compliant(1.0, damping),
    ];
    let numbers = setters.iter().flat_map(|set| [-0.1, Real::NAN, Real::INFINITY].map(|value| set(plain, value)));
    let lone_flags = [8, 16, 32].map(|bits| plain.flags(MaterialFlags::from_bits_retain(bits)));
    for bad in numbers.chain(lone_flags).chain([plain.restitution(1.1)]) {
        assert!(matches!(world.add_material(bad), Err(Error::Value(_))), "{bad:?}");
        assert!(world.set_material(world.default_material(), bad).is_err());
    }
    assert_eq!(world.material(world.default_material()), Ok(plain));
    assert!(world.add_material(plain.friction(3.0)).is_ok());
}

/// Rules M2 to M5.
#[test]
fn friction_and_restitution_choose_their_modes_apart_and_flags_add_up() {
    let a = Material::new().static_friction(0.1).dynamic_friction(0.4).restitution(0.5).rolling_resistance(0.01);
    let b = Material::new().static_friction(0.2).dynamic_friction(0.6).restitution(0.25).rolling_resistance(0.02);
    let a = a.friction_combine(CombineMode::Max).restitution_combine(CombineMode::Min);
    let b = b.restitution_combine(CombineMode::Multiply).flags(MaterialFlags::DISABLE_STRONG_FRICTION);
    for both in [Response::between(&a, &b), Response::between(&b, &a)] {
        assert_eq!([both.static_friction, both.dynamic_friction, both.rolling_resistance], [0.6, 0.6, 0.02]);
        assert_eq!((both.restitution, both.flags.bits()), (0.125, 2 + 4));
    }
    assert_eq!(MaterialFlags::all().iter().map(|flag| flag.bits()).collect::<Vec<_>>(), [1, 2, 4, 8, 16]);
}

/// A strip along x of ice and then rubber, which meet at x = 0.
fn ice_then_rubber(world: &mut World, as_mesh: bool) -> Result<(ShapeId, [MaterialId; 2]), Error> {
    let material = |friction| Material::new().friction(friction).friction_combine(CombineMode::Multiply);
    let both = [world.add_material(material(0.0))?, world.add_material(material(0.8))?];
    let shape =
        if as_mesh { Shape::new(flat_mesh(2, 20.0)) } else { Shape::new(HeightField::new([0.0; 9], 3, [20.0; 2])?) };
    let body =
        world.add_body(Body::fixed().shape(shape.triangle_materials((0..8).map(|triangle| both[triangle / 4]))))?;
    Ok((first_shape(world, body), both))
}

/// Rule M37.
#[test]
fn a_crate_glides_over_ice_and_brakes_on_rubber() -> Outcome {
    for (as_mesh, modified) in [(true, false), (false, false), (true, true)] {
        let mut world = awake().contact_modifier(|_: &mut ModifiablePair<'_>| {}).build()?;
        let (_, [ice, rubber]) = ice_then_rubber(&mut world, as_mesh)?;
        let mut asks = PairFlags::NOTIFY_TOUCH_PERSISTS | PairFlags::NOTIFY_CONTACT_POINTS;
        asks.set(PairFlags::MODIFY_CONTACTS, modified);
        let sliding = Body::dynamic().position([-2.0, 0.1, 3.0]).linear_velocity([4.0, 0.0, 0.0]);
        let id = world.add_body(sliding.shape(crate_shape().notify(asks)))?;
        for step in 1..=120 {
            run(&mut world, 1);
            let reported =
                world.events().contacts_of(id).flat_map(|report| report.entries()).flat_map(|entry| entry.points());
            for point in reported.chain(world.body(id)?.contacts().flat_map(|contact| contact.points())) {
                assert_eq!(point.materials()[1], if point.triangles()[1] < Some(4) { ice } else { rubber });
            }
            assert!(step > 25 || (world.body(id)?.linear_velocity().x - 4.0).abs() < 1e-3);
        }
        // While it straddles the border, either side may bear the load.
        assert_near(world.body(id)?.position().x, 16.0 / (2.0 * 0.4 * G), 0.25);
    }
    Ok(())
}

/// Rule M37.
#[test]
fn triangle_materials_can_be_edited_and_must_fit_their_shape() -> Outcome {
    let mut world = World::builder().gravity([2.0, -9.0, 0.0]).build()?;
    let (strip, [ice, rubber]) = ice_then_rubber(&mut world, true)?;
    let id = world.add_body(crate_at([5.0, 0.1, 3.0]))?;
    run(&mut world, 60);
    let short = Err(Error::TriangleMaterials { triangles: 8, materials: 7 });
    assert_eq!(world.shape_mut(strip)?.set_triangle_materials([ice; 7]), short);
    assert!(world.shape_mut(strip)?.set_geometry(flat_mesh(3, 1.0)).is_err());
    assert!(world.add_body(Body::fixed().shape(Shape::sphere(1.0).triangle_materials([]))).is_err());
    assert!(world.add_body(Body::dynamic().shape(Shape::new(flat_mesh(1, 1.0)).triangle_materials([ice; 2]))).is_err());
    assert!(world.body(id)?.is_sleeping() && world.shape(strip)?.triangle_material(7) == rubber);

    world.shape_mut(strip)?.set_triangle_materials([ice; 8])?;
    run(&mut world, 30);
    assert_near(world.body(id)?.linear_velocity().x, 1.0, 0.01);
    Ok(())
}

/// Rules M33 to M35.
#[test]
fn shapes_touch_within_their_contact_offsets_and_settle_at_their_rest_offsets() -> Outcome {
    for rest in [-0.01, 0.0, 0.03] {
        let mut world = World::new();
        world.add_body(Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]).contact_offset(0.05).rest_offset(rest)))?;
        let id = world.add_body(ball_at([0.0, 0.4, 0.0]))?;
        for _ in 0..90 {
            let near = world.body(id)?.position().y - 0.25 < 0.07;
            run(&mut world, 1);
            assert_eq!(world.body(id)?.contacts().count(), usize::from(near));
        }
        assert_near(world.body(id)?.position().y, 0.25 + rest, 2e-4);
        let shape = first_shape(&world, id);
        assert!(
            world.shape_mut(shape)?.set_offsets(0.01, 0.01).is_err()
                && world.shape_mut(shape)?.set_offsets(-0.01, -0.02).is_err()
        );
        world.shape_mut(shape)?.set_offsets(0.3, 0.1)?;
        assert_eq!(world.body(id)?.mass(), Some(1.0));
        run(&mut world, 60);
        assert_near(world.body(id)?.position().y, 0.35 + rest, 2e-4);
    }
    Ok(())
}

#[test]
fn a_material_reads_back_as_it_was_given() -> Result<(), carom::Error> {
    let mut world = World::new();
    let given = Material::new().static_friction(0.7).dynamic_friction(0.6).rolling_resistance(0.01).restitution(0.3);
    let id = world.add_material(given.compliant(900.0, 8.0).friction_combine(CombineMode::Min))?;
    let own = world.material(id)?;
    assert_eq!([own.get_static_friction(), own.get_dynamic_friction(), own.get_rolling_resistance()], [0.7, 0.6, 0.01]);
    assert_eq!([own.get_restitution(), own.get_stiffness(), own.get_damping()], [0.3, 900.0, 8.0]);
    assert_eq!([own.get_friction_combine(), own.get_restitution_combine()], [CombineMode::Min, CombineMode::Average]);
    assert_eq!((own.get_flags(), own.get_response()), (given.get_flags() | MaterialFlags::COMPLIANT_CONTACT, None));
    Ok(())
}
