//! A pool break at real size, on default settings. The balls are perfectly elastic and the cloth has no friction, so the
//! energy should stay as it was. Every kiss is reported with its time and its impulse.

use carom::prelude::*;

const STEP: Real = 1.0 / 60.0;
const RADIUS: Real = 0.028_575;
const MASS: Real = 0.17;
/// Half the length and the width of a nine-foot table's bed.
const BED: [Real; 2] = [1.27, 0.635];

fn add_table(world: &mut World) -> Result<(), carom::Error> {
    let [length, width] = BED;
    let mut table = Body::fixed().shape(Shape::cuboid([length + 0.1, 0.02, width + 0.1]).position([0.0, -0.02, 0.0]));
    for side in [-1.0, 1.0] {
        table = table
            .shape(Shape::cuboid([0.05, 0.02, width + 0.1]).position([side * (length + 0.05), 0.02, 0.0]))
            .shape(Shape::cuboid([length, 0.02, 0.05]).position([0.0, 0.02, side * (width + 0.05)]));
    }
    world.add_body(table).map(drop)
}

/// The cue ball, and then the rack, whose balls are a tenth of a millimetre apart.
fn add_balls(world: &mut World) -> Result<Vec<BodyId>, carom::Error> {
    let pitch = 2.0 * RADIUS + 1e-4;
    let rack = (0..5).flat_map(|row| (0..=row).map(move |place| [row as Real, place as Real - 0.5 * row as Real]));
    let rack = rack.map(|[row, across]| [0.5 * BED[0] + row * pitch * Real::sqrt(0.75), across * pitch]);
    let asks = PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_TOUCH_PERSISTS | PairFlags::NOTIFY_CONTACT_POINTS;
    let ball = |(number, [x, z]): (u64, [Real; 2])| {
        let shape = Shape::sphere(RADIUS).notify(asks | PairFlags::CONTACT_EVENT_POSE);
        world.add_body(Body::dynamic().position([x, RADIUS, z]).mass(MASS).user_data(number).shape(shape))
    };
    (0..).zip([[-0.5 * BED[0], 0.004]].into_iter().chain(rack)).map(ball).collect()
}

fn kinetic_energy(world: &World) -> Real {
    world.bodies().map(|ball| 0.5 * MASS * ball.linear_velocity().norm_squared()).sum()
}

/// Plays for some steps. Calls `kiss` with the time, the two balls' numbers and the impulse of each meeting of two balls.
fn play(
    world: &mut World,
    balls: &[BodyId],
    steps: u32,
    mut kiss: impl FnMut(Real, [u64; 2], Real),
) -> Result<(), carom::Error> {
    for step in 0..steps {
        world.step(STEP)?;
        for report in
            world.events().contacts().filter(|report| report.bodies().iter().all(|body| balls.contains(&body.id())))
        {
            for (index, entry) in report.entries().enumerate().filter(|(_, entry)| entry.normal_impulse().norm() > 0.0)
            {
                let set = report.item_sets().filter(|set| usize::from(set.index()) <= index).last();
                let time = step as Real * STEP + set.map_or(0.0, |set| set.time());
                kiss(time, report.bodies().map(|body| body.user_data()), entry.normal_impulse().norm());
            }
        }
    }
    Ok(())
}

fn racked() -> Result<(World, Vec<BodyId>), carom::Error> {
    let mut world = World::new();
    world.set_material(world.default_material(), Material::new().friction(0.0).restitution(1.0))?;
    add_table(&mut world)?;
    let balls = add_balls(&mut world)?;
    world.body_mut(balls[0])?.set_linear_velocity([10.0, 0.0, 0.0])?;
    Ok((world, balls))
}

fn main() -> Result<(), carom::Error> {
    let (mut world, balls) = racked()?;
    let (before, mut kisses) = (kinetic_energy(&world), Vec::new());
    play(&mut world, &balls, 300, |time, numbers, impulse| kisses.push((time, numbers, impulse)))?;
    kisses.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (time, [first, second], impulse) in &kisses {
        println!("{time:.5} s: balls {first} and {second} kiss with {impulse:.4} N·s");
    }
    println!(
        "{} kisses in 5 s, and {:.2}% of the energy is left",
        kisses.len(),
        100.0 * kinetic_energy(&world) / before
    );
    Ok(())
}

#[test]
fn the_break_keeps_its_energy_and_reports_every_blow() -> Result<(), carom::Error> {
    let (mut world, balls) = racked()?;
    let (start, mut kisses) = (kinetic_energy(&world), 0);
    for _ in 0..300 {
        let before =
            balls.iter().map(|&id| Ok(world.body(id)?.linear_velocity())).collect::<Result<Vec<_>, carom::Error>>()?;
        play(&mut world, &balls, 1, |_, _, _| kisses += 1)?;
        assert!((kinetic_energy(&world) / start - 1.0).abs() < 0.01);
        for (&id, before) in balls.iter().zip(before) {
            let reported: Vec3 = world.events().contacts_of(id).map(|report| report.total_impulse()).sum();
            let (ball, gained) = (world.body(id)?, reported / MASS);
            assert!((ball.linear_velocity() - before - gained).xz().norm() < 1e-3);
            assert!((ball.position().y - RADIUS).abs() < 1e-3);
        }
    }
    assert!(kisses >= 15);
    Ok(())
}
