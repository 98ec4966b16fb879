//! A robot that is alone in its island has a solver of its own, which must agree with the general one.

use carom::scene::Robot;

use super::*;

/// Takes one step from each state of a random run in both solvers, and returns the differences in the joints' positions and in the
/// links' contact forces, each sorted.
fn differences(mut world: World, id: ArticulationId, strength: f64) -> Result<[Vec<f64>; 2], carom::Error> {
    let (mut random, [mut of_positions, mut of_forces]) = (fastrand::Rng::with_seed(2), [Vec::new(), Vec::new()]);
    let links = Vec::from_iter(world.articulation(id)?.links().filter_map(|(_, body)| body.mass().map(|_| body.id())));
    let weight = links.iter().map(|&link| f64::from(world.body(link).unwrap().mass().unwrap()) * GRAVITY).sum::<f64>();
    for step in 0..300 {
        if step % 10 == 0 {
            let count = world.articulation(id)?.velocities().len();
            let forces =
                Vec::from_iter((0..count).map(|degree| if degree < 6 { 0.0 } else { strength * (random.f64() - 0.5) }));
            world.articulation_mut(id)?.set_forces(&forces)?;
        }
        // A link with a force on it, however small, goes to the general solver.
        let mut general = world.clone();
        general.body_mut(links[0])?.add_force([1e-20, 0.0, 0.0])?;
        world.step(DT).and(general.step(DT))?;
        let apart =
            positions(&world, id).into_iter().zip(positions(&general, id)).map(|(own, other)| (own - other).abs());
        of_positions.push(apart.fold(0.0, f64::max));
        let force =
            |link: BodyId| world.body(link).unwrap().contact_force() - general.body(link).unwrap().contact_force();
        of_forces.push(f64::from(links.iter().map(|&link| force(link)).sum::<Vec3>().norm()) / weight);
    }
    [&mut of_positions, &mut of_forces].into_iter().for_each(|list| list.sort_by(f64::total_cmp));
    Ok([of_positions, of_forces])
}

/// The general solver lets friction's limit be off by 0.5%, so that is about how far the two may differ where something slides.
#[track_caller]
fn assert_agreement([positions, forces]: [Vec<f64>; 2]) {
    assert!(positions[299] > 0.0, "both steps were taken by one solver");
    assert!(positions[150] < 1e-4 && positions[285] < 1e-3, "{} and {}", positions[150], positions[285]);
    assert!(forces[150] < 0.005 && forces[285] < 0.05, "{} and {}", forces[150], forces[285]);
}

#[test]
fn both_solvers_agree_on_a_crawling_robot() -> Outcome {
    let robot = Robot::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/scenes/crawler.xml")).unwrap();
    let mut world = World::builder().gravity(robot.gravity()).build()?;
    let id = robot.add_to(&mut world).unwrap();
    assert_agreement(differences(world, id, 2.0)?);
    Ok(())
}

fn with_floor(friction: Real) -> Result<World, carom::Error> {
    let mut world = World::new();
    world.set_material(world.default_material(), Material::new().friction(friction))?;
    world.add_body(Body::fixed().position([0.0, -0.1, 0.0]).shape(Shape::plane([0.0, 1.0, 0.0])))?;
    Ok(world)
}

fn tilted_hinge(name: &str) -> LinkJoint {
    LinkJoint::hinge(name, [0.0, 1.0, 0.3]).limits(-2.0, 2.0).friction(0.2).damping(0.3).max_force(4.0)
}

/// The floor is slick, since so many supports can share their load in many ways, and each way has another friction.
#[test]
fn both_solvers_agree_on_a_chain_with_every_law_that_writhes_into_itself() -> Outcome {
    let mut world = with_floor(0.0)?;
    let id = world.add_articulation(chain(6, true, tilted_hinge).tendon(carom::Tendon::mimic("5", "4", 1.0, 0.0)))?;
    let mut damping = [0.5; 11];
    damping[..6].fill(0.0);
    world.articulation_mut(id)?.set_gains(&[0.0; 11], &damping)?;
    let [positions, forces] = differences(world, id, 24.0)?;
    assert!(positions[285] < 1e-6, "{}", positions[285]);
    assert_agreement([positions, forces]);
    Ok(())
}

/// Nearly in a row, the balls' friction shifts more load among them than it is made by.
#[test]
fn both_solvers_give_three_balls_that_wriggle_their_whole_friction() -> Outcome {
    let ball = || Body::dynamic().mass(1.0).shape(Shape::sphere(0.08).position([0.15, 0.0, 0.0]));
    let next = |name: &str, parent: &str| {
        Link::new(name, ball().position([0.3, 0.0, 0.0])).parent(parent).joint(tilted_hinge(name))
    };
    let balls = Articulation::new().link(Link::new("0", ball()).joint(LinkJoint::free("0")));
    let mut world = with_floor(0.5)?;
    let id = world.add_articulation(balls.link(next("1", "0")).link(next("2", "1")))?;
    assert_agreement(differences(world, id, 24.0)?);
    Ok(())
}
