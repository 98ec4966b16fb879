//! Wrote the files of release 0.1 that `../README.md` lists. It is a record, and is not compiled.
//!
//! It ran as an example of `carom` at commit b800401, with the features `scene` and `view`, in `tests/stored`.
//! `inputs.rs` and `readings.rs` are those of `tests/engine/stored_files`.

mod inputs;
mod readings;

use std::fs;

use carom::events::{ExtraItem, Header, Poses, RecordingReader, RecordingWriter};
use carom::pipeline::*;
use carom::prelude::*;
use carom::scene::Scene;
use carom::view::Recorder;
use carom::{Events, MassProperties, SavedWorld, WorldBuilder};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const DT: Real = 1.0 / 60.0;
const TILT: [Real; 4] = [0.1, 0.2, 0.3, 0.9];
const REPORTS: PairFlags = PairFlags::EVENTS.union(PairFlags::EXTRA_DATA).union(PairFlags::NOTIFY_CONTACT_POINTS);

fn builder(name: &str) -> WorldBuilder {
    inputs::settings(name, World::builder())
}

fn run(world: &mut World, steps: usize) {
    (0..steps).for_each(|_| _ = world.step(DT).unwrap());
}

fn floor() -> Body {
    Body::fixed().shape(Shape::plane([0.0, 1.0, 0.0]))
}

fn cube() -> Shape {
    Shape::cuboid([0.25; 3])
}

/// A body of 2 kg.
fn item(user_data: u64, position: [Real; 3], shape: Shape) -> Body {
    Body::dynamic().position(position).mass(2.0).user_data(user_data).shape(shape.user_data(1000 + user_data))
}

fn shape_of(world: &World, body: BodyId, place: usize) -> ShapeId {
    world.body(body).unwrap().shapes().nth(place).unwrap()
}

fn square() -> TriangleMesh {
    let vertices = [[-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [1.0, 0.0, 1.0]];
    TriangleMesh::new(vertices, [[0, 1, 2], [2, 1, 3]]).unwrap()
}

fn shapes() -> Outcome<World> {
    use {CombineMode::*, MaterialFlags as Flags};
    let mut world = builder("shapes").build()?;
    world.set_material(world.default_material(), Material::new().static_friction(0.65).dynamic_friction(0.55))?;
    let plain = Material::new();
    let [rubber, ice, pad, foam, old, _, _, _, _] = [
        plain.restitution(0.3).rolling_resistance(0.02).friction_combine(Max).restitution_combine(Multiply),
        plain.friction(0.1).friction_combine(Min).restitution_combine(Max).flags(Flags::DISABLE_STRONG_FRICTION),
        plain.compliant(20_000.0, 200.0).friction_combine(Multiply).restitution_combine(Min),
        plain.compliant(900.0, 30.0).flags(Flags::all() - Flags::DISABLE_STRONG_FRICTION),
        plain.flags(Flags::empty()).response(ResponseKind::Materials),
        plain.response(ResponseKind::Friction(0.45)),
        plain.response(ResponseKind::Penalty),
        plain.response(ResponseKind::Stick(Stick::ForGood)),
        plain.response(ResponseKind::Stick(Stick::WhileTouching)),
    ]
    .map(|material| world.add_material(material).unwrap());

    world.add_body(floor().user_data(u64::MAX))?;
    let heights = [0.3, 0.2, 0.35, 0.1, 0.0, 0.1, 0.15, 0.05, 0.2, 0.4, 0.3, 0.45];
    let field = Shape::new(HeightField::new(heights, 3, [1.5, 2.0])?);
    world.add_body(
        Body::fixed().position([0.0, 1.0, 10.0]).shape(Shape::new(square()).triangle_materials([ice, old])),
    )?;
    world.add_body(
        Body::fixed().position([10.0, 1.0, 10.0]).shape(field.clone().triangle_materials([rubber, old, ice].repeat(4))),
    )?;
    world
        .add_body(Body::fixed().position([0.0, -30.0, 0.0]).rotation(TILT).shape(field).shape(Shape::new(square())))?;
    world.add_body(
        Body::fixed().position([-90.0, 0.0, 0.0]).shape(Shape::plane([3.0, 0.0, 0.1]).user_data(u64::MAX - 1)),
    )?;
    let gone = [0.0, 1.0, 2.0].map(|x| world.add_body(item(0, [x, 5.0, -20.0], cube())).unwrap());

    // These fall asleep: a stack of two, and one that is alone.
    world.add_body(item(1, [0.0, 0.25, 0.0], cube()))?;
    world.add_body(item(2, [0.05, 0.75, 0.0], cube()))?;
    world.add_body(item(3, [0.0, 1.25, 10.0], cube()))?;
    world.add_body(Body::kinematic().user_data(4).position([0.0, 4.0, 0.0]).shape(Shape::new(square())))?;
    let lost = world.add_body(item(5, [9.9e8, 50.0, 0.0], cube()).linear_velocity([9e8, 0.0, 0.0]))?;
    run(&mut world, 60);
    assert!(world.body(lost)?.is_set_aside());

    gone.iter().for_each(|&body| world.remove_body(body).unwrap());
    let tip =
        [[0.0, 0.5, 0.0], [-0.3, 0.0, -0.3], [0.3, 0.0, -0.3], [0.3, 0.0, 0.3], [-0.3, 0.0, 0.3], [0.0, 0.1, 0.0]];
    let hull = Shape::new(ConvexHull::new(tip)?);
    let outline = [[0.0, 0.0], [0.6, 0.6], [0.0, 0.25], [-0.6, 0.6]];
    let chevron = TriangleMesh::new(
        [0.3, -0.3].into_iter().flat_map(|z| outline.map(|[x, y]| [x, y, z])),
        [
            [0, 1, 2],
            [0, 2, 3],
            [4, 6, 5],
            [4, 7, 6],
            [0, 4, 1],
            [1, 4, 5],
            [1, 5, 2],
            [2, 5, 6],
            [2, 6, 3],
            [3, 6, 7],
            [3, 7, 0],
            [0, 7, 4],
        ],
    )?;
    let rolling = item(6, [2.0, 0.25, 0.0], Shape::sphere(0.25).material(rubber));
    world.add_body(rolling.linear_velocity([0.0, 0.0, 1.0]).angular_velocity([4.0, 0.0, 0.0]))?;
    world
        .add_body(item(7, [4.0, 0.15, 0.0], Shape::capsule(0.15, 0.3).material(ice)).rotation([0.0, 0.0, 1.0, 1.0]))?;
    world.add_body(
        item(8, [6.0, 0.3, 0.0], Shape::cylinder(0.2, 0.3).material(pad).notify(REPORTS)).force_threshold(5.0),
    )?;
    world.add_body(item(9, [8.0, 0.0, 0.0], hull.clone().material(foam)))?;
    world.add_body(item(10, [10.0, 0.01, 0.0], hull.contact_offset(0.05).rest_offset(0.01).layers(0b0110, 0b1011)))?;
    world.add_body(item(11, [12.0, 0.6, 0.0], Shape::new(chevron.clone())).rotation([1.0, 0.0, 0.0, 0.0]))?;
    world.add_body(Body::fixed().user_data(12).position([14.0, 3.0, 0.0]).shape(Shape::new(chevron)))?;
    world.add_body(item(13, [10.0, 1.3, 10.0], Shape::sphere(0.25)))?;
    let zone = Shape::sphere(0.6).trigger(true).filter_data([0, 0, 0, 0xdead_beef]);
    world.add_body(Body::fixed().user_data(14).position([6.0, 0.5, 0.0]).shape(zone))?;
    let mover = Body::kinematic().user_data(15).position([0.0, 6.0, 4.0]).rotation(TILT).mass(7.0).shape(cube());
    world.add_body(mover.linear_velocity([0.5, 0.0, 0.25]).angular_velocity([0.0, 1.0, 0.0]))?;
    let compound =
        Body::dynamic().user_data(16).position([4.0, 8.0, 4.0]).rotation(TILT).angular_velocity([1.0, 2.0, 3.0]);
    let compound = compound.shape(cube().density(300.0).position([0.5, 0.1, 0.0]).rotation(TILT)).shape(cube());
    let compound = compound.shape(Shape::sphere(0.2).density(0.0)).linear_damping(0.3).angular_damping(0.7);
    let compound = world.add_body(compound.gravity_scale(-0.25))?;
    let inertia = carom::math::Mat3::new(2.0, 0.1, 0.0, 0.1, 3.0, 0.2, 0.0, 0.2, 4.0);
    let given = item(17, [8.0, 8.0, 4.0], cube()).mass_properties(MassProperties::new(5.0, [0.1, 0.2, 0.3], inertia));
    world
        .add_body(given.locked_axes(LockedAxes::LINEAR_Y | LockedAxes::ANGULAR_X | LockedAxes::ANGULAR_Z).ccd(true))?;
    let locks = LockedAxes::LINEAR_X | LockedAxes::LINEAR_Z | LockedAxes::ANGULAR_Y;
    world.add_body(Body::dynamic().user_data(18).position([12.0, 8.0, 4.0]).locked_axes(locks))?;
    let pushed = world.add_body(item(19, [16.0, 8.0, 4.0], Shape::sphere(0.5)).gravity_scale(0.0))?;
    let frozen = world.add_body(item(20, [20.0, 8.0, 4.0], cube()).force_threshold(33.0))?;
    world.body_mut(frozen)?.set_kind(BodyKind::Static)?;
    let gone = [0.0, 1.0].map(|x| world.add_body(item(0, [x, 5.0, -20.0], cube())).unwrap());
    world.remove_shape(shape_of(&world, compound, 1))?;
    gone.iter().for_each(|&body| world.remove_body(body).unwrap());
    run(&mut world, 10);
    world.body_mut(pushed)?.add_force([12.0, 24.0, -36.0])?;
    world.body_mut(pushed)?.add_torque([1.2, 0.0, 2.4])?;
    Ok(world)
}

fn joints() -> Outcome<World> {
    use carom::JointKind::*;
    let mut world = builder("joints").build()?;
    let base = world.add_body(floor())?;
    let kinds = [Fixed, Spherical, Revolute, Revolute, Prismatic, Distance, Distance, Distance, SixAxis, SixAxis];
    let mut bodies = Vec::new();
    for (number, kind) in (1..).zip(kinds) {
        let x = 3.0 * number as Real;
        let body = world.add_body(item(number, [x, 4.0, 0.0], cube()))?;
        bodies.push(body);
        let joint = Joint::new(kind, base, body).user_data(number);
        let joint = match number {
            1 => joint.anchor([x + 0.3, 4.0, 0.0]).rotation(TILT).break_force(9000.0).break_torque(7000.0),
            2 => joint.anchor([x, 4.2, 0.5]).axis([0.0, 0.0, 1.0]).cone(0.5, 0.3).break_force(8000.0),
            3 => joint.axis([0.0, 1.0, 0.0]).break_torque(6000.0).collide(true),
            4 => joint.anchor([x, 4.0, 0.5]),
            5 => joint.axis([1.0, 1.0, 0.0]),
            6..=8 => joint.anchors([x, 5.0, 0.0], [x, 4.25, 0.0]),
            9 => joint.cone(0.6, 0.7),
            _ => joint.local_frames(Pose::translation(x, 4.1, 0.0), Pose::translation(0.0, 0.1, 0.0)),
        };
        let freedoms = inputs::freedoms().into_iter().filter(|freedom| freedom.0 == number);
        world.add_joint(freedoms.fold(joint, |joint, (_, axis, freedom)| joint.free(axis, freedom)))?;
    }
    let gone = [1, 2].map(|other| world.add_joint(Joint::fixed(bodies[0], bodies[other])).unwrap());
    gone.iter().for_each(|&joint| world.remove_joint(joint).unwrap());
    let [a, b] = [0.0, 0.3].map(|x| world.add_body(item(11, [x, 0.25, 5.0], cube())).unwrap());
    world.add_joint(Joint::fixed(a, b).user_data(11))?;
    for (number, stick, shape) in [(12, Stick::ForGood, cube()), (13, Stick::WhileTouching, Shape::sphere(0.25))] {
        let glue = world.add_material(Material::new().response(ResponseKind::Stick(stick)))?;
        world.add_body(item(number, [number as Real, 0.25, 5.0], shape.material(glue)))?;
    }
    run(&mut world, 50);
    let gone = world.add_joint(Joint::fixed(a, b))?;
    world.remove_joint(gone)?;
    Ok(world)
}

/// Bodies 1 to 9 rest on a floor, each of the first two in a trigger. The edits are made after the last step.
fn edits() -> Outcome<World> {
    let mut world = builder("edits").build()?;
    let base = world.add_body(floor())?;
    let touch = PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_TOUCH_LOST;
    let body = |number: u64| item(number, [2.0 * number as Real, 0.25, 0.0], cube().notify(touch));
    let ids = Vec::from_iter((1..=9).map(|number| world.add_body(body(number)).unwrap()));
    let zone = |x| Body::fixed().position([x, 0.5, 0.0]).shape(Shape::sphere(0.5).trigger(true));
    let zones = [(21, 2.0), (22, 4.0)].map(|(number, x)| world.add_body(zone(x).user_data(number)).unwrap());
    world.add_body(item(10, [18.0, 0.75, 0.0], cube().notify(touch)))?;
    world.add_joint(Joint::distance(base, ids[0]).user_data(31).collide(true))?;
    run(&mut world, 60);
    world.remove_body(ids[0])?;
    world.remove_body(zones[1])?;
    world.remove_shape(shape_of(&world, ids[2], 0))?;
    world.shape_mut(shape_of(&world, ids[3], 0))?.set_layers(1, 0)?;
    world.body_mut(ids[3])?.wake();
    world.body_mut(ids[4])?.reset_filtering();
    world.body_mut(ids[5])?.set_position([12.0, 5.0, 0.0])?;
    world.shape_mut(shape_of(&world, ids[6], 0))?.set_trigger(true)?;
    let grippy = world.add_material(Material::new().friction(1.5))?;
    world.shape_mut(shape_of(&world, ids[7], 0))?.set_material(grippy)?;
    world.body_mut(ids[7])?.refilter();
    world.remove_body(ids[8])?;
    world.add_body(item(11, [30.0, 0.25, 0.0], cube().notify(touch)))?;
    Ok(world)
}

fn staged(name: &str) -> Outcome<World> {
    let mut world = builder(name).build()?;
    world.set_material(world.default_material(), Material::new().compliant(100.0, 1.0))?;
    world.add_body(floor())?;
    world.add_body(item(1, [0.0, 0.25, 0.0], cube()))?;
    world.add_body(item(2, [0.0, 0.75, 0.0], cube()))?;
    for x in [3.0, 3.3] {
        world.add_body(Body::kinematic().position([x, 0.2, 0.0]).linear_velocity([0.0, 0.0, 0.1]).shape(cube()))?;
    }
    run(&mut world, 30);
    Ok(world)
}

/// A stage of a user's own, which does what one of Carom's does.
#[derive(Clone)]
struct Own<T>(T);

impl IntersectionMethod for Own<ShapeOffsets> {
    fn offsets(&self, collider: &Collider) -> Offsets {
        self.0.offsets(collider)
    }
}

impl NarrowPhase for Own<TreeNarrowPhase> {
    fn collide(&self, workspace: &mut Workspace, tests: &mut [PairTest<'_>], patches: &mut Vec<Patch>) {
        self.0.collide(workspace, tests, patches);
    }
}

impl ContactManager for Own<CollisionResponse> {
    fn respond(&mut self, materials: &[Material], contacts: &mut [NewContact]) {
        self.0.respond(materials, contacts);
    }
}

impl GroupManager for Own<IslandGroups> {
    fn group(&mut self, contacts: &[[BodyId; 2]], groups: &mut [u32]) {
        self.0.group(contacts, groups);
    }
}

fn with_code(builder: WorldBuilder) -> WorldBuilder {
    builder.shader(inputs::shader).filter_callback(inputs::Tracker).contact_modifier(inputs::modifier).stages(
        |stages| {
            let stages = stages.intersection(Own(ShapeOffsets)).narrow_phase(Own(TreeNarrowPhase));
            stages.contact_manager(Own(CollisionResponse::default())).group_manager(Own(IslandGroups::default()))
        },
    )
}

fn code() -> Outcome<World> {
    let mut world = with_code(builder("code")).build()?;
    world.add_body(floor())?;
    for number in 1..=5 {
        let body = item(number, [2.0 * number as Real, 0.25, 0.0], cube().filter_data([0, 0, 0, number as u32]));
        world.add_body(body.gravity_scale(if number < 3 { 0.0 } else { 1.0 }))?;
    }
    run(&mut world, 10);
    Ok(world)
}

fn write_readings(name: &str, lines: Vec<String>) -> Outcome {
    Ok(fs::write(format!("readings/{name}.txt"), lines.join("\n") + "\n")?)
}

fn write_recording(name: &str, bytes: &[u8]) -> Outcome {
    let reader = RecordingReader::new(bytes)?;
    let (header, steps) = (reader.header().clone(), reader.collect::<Result<Vec<_>, _>>()?);
    fs::write(format!("{name}-1.carom"), bytes)?;
    write_readings(&format!("{name}.carom"), readings::of_recording(&header, &steps))
}

/// Records five steps that give every kind of event, and gathers their events into one value.
fn events() -> Outcome {
    let mut world = builder("events").build()?;
    let bouncy = world.add_material(Material::new().restitution(0.9))?;
    let early = world.add_body(item(1, [2.0, 0.25, 0.0], cube().notify(REPORTS)))?;
    let base = world.add_body(floor().user_data(u64::MAX))?;
    world.add_body(
        Body::fixed().position([0.0, 1.0, 10.0]).shape(Shape::new(square()).triangle_materials([bouncy; 2])),
    )?;
    let slider = item(2, [0.0, 1.25, 10.0], Shape::sphere(0.25).notify(REPORTS)).linear_velocity([1.0, 0.0, 0.5]);
    let slider = world.add_body(slider.force_threshold(5.0))?;
    let late = world.add_body(item(3, [4.0, 0.25, 0.0], cube().notify(REPORTS)))?;
    let shot = item(4, [8.0, 2.0, 0.0], Shape::sphere(0.05).material(bouncy).notify(REPORTS));
    world.add_body(shot.linear_velocity([10.0, -90.0, 0.0]).ccd(true))?;
    let zone = |x| Body::fixed().position([x, 0.5, 0.0]).shape(Shape::sphere(0.5).trigger(true).user_data(7));
    let zones = [2.0, 4.0].map(|x| world.add_body(zone(x)).unwrap());
    let weight = world.add_body(item(5, [12.0, 3.0, 0.0], cube()))?;
    let weak = world.add_joint(Joint::fixed(base, weight).anchor([12.5, 3.0, 0.0]).break_force(1.0).user_data(41))?;
    let tether = world.add_joint(Joint::distance(base, early).collide(true).user_data(42))?;

    let header = Header::new(DT).name_bodies([(base, "floor"), (slider, "Kugel \"α\"")]);
    let header =
        header.name_shapes([(shape_of(&world, late, 0), "lid")]).name_joints([(weak, "weak"), (tether, "tether")]);
    let (mut writer, mut all) = (RecordingWriter::new(Vec::new(), &header)?, Events::default());
    for number in 1..=5 {
        if number == 3 {
            [early, zones[1]].iter().for_each(|&body| world.remove_body(body).unwrap());
            writer.attach(b"score: 3")?;
        } else if number == 4 {
            world.remove_body(late)?;
            world.body_mut(slider)?.set_position([0.0, 5.0, 10.0])?;
        }
        world.step(DT)?;
        writer.step(number, world.events(), world.bodies().map(|body| body.state()))?;
        for report in world.events().contacts() {
            let mut copy = all.begin_report(report.bodies(), report.flags());
            for (index, entry) in report.entries().enumerate() {
                for set in report.item_sets().filter(|set| usize::from(set.index()) == index) {
                    let items = [
                        set.pre_solver_velocity().map(ExtraItem::PreSolverVelocity),
                        set.post_solver_velocity().map(ExtraItem::PostSolverVelocity),
                        set.pose().map(|poses| ExtraItem::Pose(Poses::new(poses))),
                    ];
                    copy.open_set(set.pass(), set.time(), items.into_iter().flatten());
                }
                copy.entry(entry.shapes(), entry.events(), entry.flags());
                entry.points().for_each(|point| copy.point(point));
                entry.anchors().for_each(|anchor| copy.anchor(anchor));
            }
        }
        world.events().triggers().iter().for_each(|&event| all.push_trigger(event));
        world.events().joints().iter().for_each(|&event| all.push_joint(event));
    }
    write_recording("all-events", &writer.finish()?)?;
    fs::write("all-events-1.bin", all.to_bytes())?;
    fs::write("all-events-1.serde", serde_json::to_string(&all)?)?;
    write_readings("all-events", readings::of_events(&all))
}

fn main() -> Outcome {
    let mut worlds = vec![("shapes", shapes()?), ("joints", joints()?), ("edits", edits()?), ("code", code()?)];
    worlds.extend(["friction", "penalty", "stick", "stick-while-touching"].map(|name| (name, staged(name).unwrap())));
    let mut checksums = Vec::new();
    for (name, world) in worlds {
        let path = format!("{name}-1.world");
        world.save()?.with_attachment(name.as_bytes()).write(&path)?;
        let builder = World::builder().load(&SavedWorld::read(&path)?);
        let mut loaded = if name == "code" { with_code(builder) } else { builder }.build()?;
        write_readings(&format!("{name}.world"), readings::of_world(&loaded))?;
        for (before, after) in readings::of_world(&world).iter().zip(readings::of_world(&loaded)) {
            // A new callback has not yet been asked about the pairs that the old one tracked.
            assert!(*before == after || after.contains("decider=Callback"), "{name}: {before}");
        }
        if name == "shapes" {
            let (mut recorder, mut edited) = (Recorder::new(Vec::new(), &Header::new(DT))?, loaded.clone());
            recorder.step(0, &edited)?;
            inputs::reshape(&mut edited);
            recorder.step(1, &edited)?;
            write_recording(name, &recorder.finish()?)?;
        }
        run(&mut loaded, 30);
        checksums.push(format!("{name} {}", readings::checksum(&loaded)));
    }
    // The command wrote these.
    for name in ["saved", "script", "script-brute-force", "script-sweep-and-prune"] {
        let mut run = Scene::read(format!("{name}-1.world"))?.start(World::builder())?;
        write_readings(
            &format!("{name}.world"),
            [readings::of_script(&run), readings::of_world(run.world())].concat(),
        )?;
        (0..30).for_each(|_| _ = run.step().unwrap());
        checksums.push(format!("{name} {}", readings::checksum(run.world())));
    }
    write_readings("after-30-steps", checksums)?;
    write_recording("recording", &fs::read("recording-1.carom")?)?;
    events()
}
