//! A world behaves the same wherever it is. Each scene is built about a point up to 1,000 km from the origin.

use carom::scene::{Scene, TraceWriter};
use carom::{Articulation, Link, LinkJoint, SavedWorld};

use crate::support::*;

const PLACES: [[f64; 3]; 3] = [[5e3, 0.0, 0.0], [1e6 + 0.013, 0.0, -1e6 - 0.021], [-3e5, 1e6 + 0.007, 4e4]];

/// A world, and the point that its scene is built about.
struct Site {
    world: World,
    origin: PreciseVec3,
}

impl Site {
    fn new(builder: carom::WorldBuilder, origin: [f64; 3]) -> Self {
        Self { world: builder.build().unwrap(), origin: origin.into() }
    }

    fn at(&self, offset: [f64; 3]) -> PreciseVec3 {
        self.origin + PreciseVec3::from(offset)
    }

    fn add(&mut self, body: Body, offset: [f64; 3]) -> BodyId {
        self.world.add_body(body.precise_position(self.at(offset))).unwrap()
    }

    fn offset(&self, body: BodyId) -> Vec3 {
        (self.world.body(body).unwrap().precise_position() - self.origin).cast()
    }

    /// A box under the scene, or a plane whose own origin is as far off as the world's.
    fn add_floor(&mut self, is_plane: bool) {
        match is_plane {
            true => _ = self.world.add_body(floor().precise_position([0.0, self.origin.y, 0.0])).unwrap(),
            false => _ = self.add(Body::fixed().shape(Shape::cuboid([20.0, 0.5, 20.0])), [0.0, -0.5, 0.0]),
        }
    }
}

/// Every body of a scene ends where it does about the origin, on either kind of floor.
fn assert_same_everywhere(steps: usize, tolerance: Real, build: impl Fn(&mut Site)) {
    let ends = |origin, is_plane| {
        let mut site = Site::new(awake(), origin);
        site.add_floor(is_plane);
        build(&mut site);
        run(&mut site.world, steps);
        let moving = site.world.bodies().filter(|body| body.kind() != BodyKind::Static);
        Vec::from_iter(moving.map(|body| site.offset(body.id())))
    };
    for is_plane in [false, true] {
        let expected = ends([0.0; 3], is_plane);
        assert!(!expected.is_empty());
        for origin in PLACES {
            let worst = greatest(ends(origin, is_plane).iter().zip(&expected).map(|(far, near)| (far - near).norm()));
            assert!(worst < tolerance, "{worst} m off about {origin:?}, on a plane: {is_plane}");
        }
    }
}

#[test]
fn a_body_at_a_centimetre_a_second_goes_its_true_way() {
    for (origin, kind) in PLACES.into_iter().flat_map(|own| [(own, BodyKind::Dynamic), (own, BodyKind::Kinematic)]) {
        let mut site = Site::new(World::builder().gravity([0.0; 3]), origin);
        let body = site.add(Body::new(kind).linear_velocity([0.01, 0.0, -0.01]).shape(Shape::sphere(0.1)), [0.0; 3]);
        run(&mut site.world, 600);
        assert!((site.offset(body) - Vec3::new(0.1, 0.0, -0.1)).norm() < 1e-6, "{}", site.offset(body));
    }
}

#[test]
fn a_column_of_small_cubes_stands_and_sleeps() {
    for (origin, is_plane) in PLACES.into_iter().flat_map(|own| [(own, false), (own, true)]) {
        let mut site = Site::new(World::builder(), origin);
        site.add_floor(is_plane);
        let cube = Body::dynamic().shape(Shape::cuboid([0.025; 3]));
        let cubes =
            Vec::from_iter((0..10).map(|level| site.add(cube.clone(), [0.0, 0.025 + 0.05 * f64::from(level), 0.0])));
        run(&mut site.world, 600);
        assert!(
            (site.offset(cubes[9]) - Vec3::y() * 0.475).norm() < 1e-3,
            "{} about {origin:?}",
            site.offset(cubes[9])
        );
        assert!(site.world.body(cubes[9]).unwrap().is_sleeping());
    }
}

#[test]
fn friction_holds_and_brakes_the_same() {
    assert_same_everywhere(120, 1e-4, |site| {
        site.world.set_gravity([2.0, -G, 0.0]).unwrap();
        site.add(Body::dynamic().shape(Shape::cuboid([0.025; 3])), [0.0, 0.025, 0.0]);
        site.add(crate_at([0.0; 3]).linear_velocity([0.0, 0.0, 3.0]), [2.0, 0.1, 0.0]);
    });
}

/// The anchors of friction on a static body repeat every 64 m.
#[test]
fn friction_holds_across_the_end_of_an_anchors_period() {
    for x in [31.999_99, 32.0, -96.0, 1e6 + 32.0] {
        let mut site = Site::new(awake().gravity([3.0, -G, 0.0]), [x, 0.0, 0.0]);
        site.add_floor(true);
        let body = site.add(crate_at([0.0; 3]), [0.0, 0.1, 0.0]);
        run(&mut site.world, 300);
        assert!(site.offset(body).x.abs() < 1e-3, "{} at {x}", site.offset(body));
    }
}

#[test]
fn shots_and_bounces_are_the_same() {
    assert_same_everywhere(40, 2e-3, |site| {
        let rubber = site.world.add_material(Material::new().restitution(0.9)).unwrap();
        site.add(Body::fixed().shape(Shape::cuboid([0.005, 1.0, 1.0])), [3.0, 1.0, 0.0]);
        site.add(
            Body::dynamic().ccd(true).linear_velocity([100.0, 0.0, 0.0]).shape(Shape::sphere(0.01).material(rubber)),
            [0.0, 1.5, 0.0],
        );
        site.add(Body::dynamic().shape(Shape::sphere(0.02).material(rubber)), [0.0, 0.5, 3.0]);
        site.add(Body::dynamic().linear_velocity([0.0, -30.0, 0.0]).shape(Shape::cuboid([0.02; 3])), [0.0, 2.0, 5.0]);
    });
}

#[test]
fn joints_to_a_static_body_at_the_origin_hold_the_same() {
    for load in [1.0, 1000.0] {
        assert_same_everywhere(60, 1e-3, |site| {
            let mut last = site.world.add_body(Body::fixed().rotation([0.1, 0.2, 0.3, 1.0])).unwrap();
            for (x, mass) in [(0.1, 1.0), (0.2, load)] {
                let bob = site.add(Body::dynamic().mass(mass).shape(Shape::sphere(0.02)), [x, 1.0, 0.0]);
                let hinge =
                    Joint::revolute(last, bob).precise_anchor(site.at([x - 0.1, 1.0, 0.0])).axis([0.0, 0.0, 1.0]);
                let hinge = site.world.add_joint(hinge).unwrap();
                assert!(site.world.joint(hinge).unwrap().position_along(JointAxis::Y).abs() < 1e-6);
                last = bob;
            }
        });
    }
}

#[test]
fn an_articulation_falls_and_lies_the_same() {
    assert_same_everywhere(90, 1e-3, |site| {
        let part = Body::dynamic().shape(Shape::cuboid([0.05, 0.02, 0.02]));
        let robot = Articulation::new()
            .precise_position(site.at([0.0, 0.1, 0.0]))
            .link(Link::new("base", part.clone()).joint(LinkJoint::free("root")))
            .link(
                Link::new("arm", part.position([0.12, 0.03, 0.0]))
                    .parent("base")
                    .joint(LinkJoint::hinge("elbow", [0.0, 0.0, 1.0])),
            );
        site.world.add_articulation(robot).unwrap();
    });
}

#[test]
fn a_modified_contact_is_the_same() {
    assert_same_everywhere(60, 1e-4, |site| {
        site.world.set_contact_modifier(|pair: &mut ModifiablePair<'_>| {
            pair.points_mut().for_each(|point| point.set_target_velocity([0.05, 0.0, 0.0]));
        });
        site.add(
            Body::dynamic().shape(Shape::cuboid([0.025; 3]).notify(PairFlags::MODIFY_CONTACTS)),
            [0.0, 0.025, 0.0],
        );
    });
}

#[test]
fn queries_find_a_millimetre() {
    for origin in PLACES {
        let mut site = Site::new(World::builder(), origin);
        site.add_floor(true);
        let pin = site.add(Body::fixed().shape(Shape::sphere(0.001)), [0.013, 0.5, 0.007]);
        let down = |probe: Probe, x| {
            site.world.query().nearest(&probe.precise_position(site.at([x, 1.0, 0.007]))).unwrap().unwrap()
        };
        let ray = Probe::ray([0.0; 3], -Vec3::y());
        let hit = down(ray.clone(), 0.013);
        assert_eq!(hit.body().id(), pin);
        assert!((hit.precise_position() - site.at([0.013, 0.501, 0.007])).norm() < 1e-6);
        assert!((down(ray, 0.015).distance() - 1.0).abs() < 1e-6);
        let hit = down(Probe::cast(Geometry::Sphere { radius: 0.01 }, [0.0; 3], -Vec3::y()), 0.025);
        assert!((hit.precise_position() - site.at([0.025, 0.0, 0.007])).norm() < 1e-4);
    }
}

#[test]
fn a_saved_world_keeps_its_precision() -> Outcome {
    let mut site = Site::new(awake(), PLACES[1]);
    site.add_floor(true);
    let (post, bob) = (site.world.add_body(Body::fixed())?, site.add(ball_at([0.0; 3]), [1.0, 3.0, 0.0]));
    site.world.add_joint(Joint::spherical(post, bob).precise_anchor(site.at([0.0, 3.0, 0.0])))?;
    site.add(crate_at([0.0; 3]).linear_velocity([1.0, 0.0, 0.0]), [0.0, 0.1, 0.0]);
    run(&mut site.world, 10);
    let mut loaded = World::builder().load(&SavedWorld::from_bytes(&site.world.save()?.to_bytes()?)?).build()?;
    run(&mut site.world, 30);
    run(&mut loaded, 30);
    assert_eq!(loaded.state_hash(), site.world.state_hash());
    Ok(())
}

#[test]
fn scene_files_and_traces_have_the_precision_too() {
    let text = r#"{"format": 1, "gravity": [0, 0, 0],
        "bodies": [{"position": [1000000.013, 0.1, 0], "linear_velocity": [0.01, 0, 0], "shapes": [{"sphere": 0.1}]}]}"#;
    let (mut run, mut trace) =
        (Scene::from_json(text).unwrap().start(World::builder()).unwrap(), TraceWriter::new(Vec::new()));
    (0..60).for_each(|_| _ = run.step().unwrap());
    trace.state(&run).unwrap();
    let trace = String::from_utf8(trace.finish(&run).unwrap()).unwrap();
    assert!(trace.contains("[1000000.023,0.1,0.0]"), "{trace}");
}
