//! The pipeline alone, with no world.

use carom::filter::{FilterData, LayerShader};
use carom::pipeline::*;
use carom::{Geometry, Serial};

use crate::story::*;
use crate::support::*;

fn ball(kind: BodyKind, x: Real) -> Model {
    Model::new(kind, Geometry::Sphere { radius: 0.5 }).position([x, 0.0, 0.0])
}

fn step(space: &mut Space) -> Result<Vec<String>, ModelError> {
    space.reset();
    space.detect(&Serial, DT)?;
    space.respond()?;
    Ok(lines(space.events()))
}

/// Rules P1, P3 and P7.
#[test]
fn the_three_steps_find_contacts_and_give_responses_groups_and_events() -> Result<(), ModelError> {
    let manager = CollisionResponse::new(ResponseKind::Friction(0.3))?;
    let mut space = Space::new(Stages::new().contact_manager(manager).group_manager(IslandGroups::default())).unwrap();
    let asks = LayerShader::with_flags(FilterData::default(), ENDS);
    let post = space.add(ball(BodyKind::Static, 0.0).user_data(tag("post")).filter_data(asks))?;
    let probe = space.add(ball(BodyKind::Dynamic, 0.9).user_data(tag("probe")))?;
    let other = space.add(ball(BodyKind::Dynamic, 1.9))?;

    space.reset();
    space.detect(&Serial, DT)?;
    let found: Vec<_> = space.contacts().map(|contact| contact.shapes().map(|shape| shape.id())).collect();
    assert_eq!(found, [[post, probe], [probe, other]]);
    let point = space.contacts().next().unwrap().points().next().unwrap();
    assert_near(point.normal() * point.separation(), [0.1, 0.0, 0.0], 1e-6);
    space.respond()?;
    assert!(
        space.contacts().flat_map(|contact| contact.responses()).map(|response| response.dynamic_friction).eq([0.3; 2])
    );
    assert_eq!(
        (lines(space.events()), space.groups().flatten().collect()),
        (vec!["post+probe found".into()], vec![probe, other])
    );

    assert_eq!(step(&mut space)?, SILENCE);
    space.set_pose(post, [-1.0, 0.0, 0.0], UPRIGHT)?;
    assert_eq!(step(&mut space)?, ["post+probe lost"]);
    space.set_pose(probe, [-0.2, 0.0, 0.0], UPRIGHT)?;
    assert_eq!(step(&mut space)?, ["post+probe found"]);
    space.remove(probe)?;
    assert_eq!(step(&mut space)?, ["post+probe lost"]);
    Ok(())
}

/// Rule P6.
#[test]
fn a_continuous_method_covers_the_whole_step() -> Result<(), ModelError> {
    for continuous in [false, true] {
        let method = ProximityIntersection::new(0.04, 0.0)?.continuous(continuous);
        let mut space = Space::new(Stages::new().intersection(method)).unwrap();
        space.add(ball(BodyKind::Static, 7.0))?;
        let shot = space.add(ball(BodyKind::Dynamic, 0.0))?;
        space.set_velocity(shot, [600.0, 0.0, 0.0], [0.0; 3])?;
        step(&mut space)?;
        assert_eq!((space.contacts().count(), space.approaches().len()), (0, continuous.into()));
        for approach in space.approaches() {
            assert_near(approach.position() + approach.normal() * approach.time(), [6.49, 0.0, 0.0], 1e-3);
        }

        let mut world = awake().sweeps(false).stages(|stages| stages.intersection(method)).build().unwrap();
        world.add_body(Body::fixed().shape(Shape::new(flat_mesh(2, 1.0)))).unwrap();
        let id = world.add_body(ball_at([0.0, 3.0, 0.0]).linear_velocity([0.0, -600.0, 0.0])).unwrap();
        run(&mut world, 1);
        assert_eq!(world.body(id).unwrap().position().y > 0.0, continuous);
    }
    Ok(())
}

#[test]
fn bad_models_are_refused_and_no_order_of_calls_panics() {
    let (mut space, mut random) = (Space::new(Stages::new()).unwrap(), fastrand::Rng::with_seed(6));
    assert_eq!(
        (space.detect(&Serial, DT), space.respond()),
        (Err(ModelError::OutOfOrder), Err(ModelError::OutOfOrder))
    );
    assert!(matches!(space.add(ball(BodyKind::Dynamic, Real::NAN)), Err(ModelError::Value(_))));
    assert!(matches!(
        space.add(Model::new(BodyKind::Dynamic, Geometry::Plane { normal: Vec3::y() })),
        Err(ModelError::WrongKind { .. })
    ));

    let (mut ids, mut contacts) = (vec![space.add(Model::new(BodyKind::Static, flat_mesh(4, 1.0))).unwrap()], 0);
    for _ in 0..3000 {
        let (id, place) =
            (ids[random.usize(ids.len().saturating_sub(20)..ids.len())], random_vector(&mut random) * 2.0);
        let asks = LayerShader::with_flags(FilterData::default(), FORCES | PairFlags::EXTRA_DATA);
        let kind = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic][random.usize(..3)];
        let _ = match random.u8(..12) {
            0 => space.add(ball(kind, place.x).filter_data(asks).trigger(place.y > 1.0)).map(|id| ids.push(id)),
            1 => space.remove(id),
            2 => space.set_pose(id, place, UPRIGHT),
            3..=5 => Ok(()).map(|()| space.reset()),
            6..=8 => space.detect(&Serial, DT),
            _ => space.respond(),
        };
        contacts += space.contacts().count();
    }
    assert!(contacts > 1000);
}
