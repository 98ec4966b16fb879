//! A use of each Rust name that the released manual gives in its prose and tables, page by page.
//!
//! Nothing here is run: it has only to compile. Names that a snippet or an example uses may be left out.
#![allow(warnings, clippy::all)]

use std::io;

use carom::events::*;
use carom::filter::*;
use carom::math::Aabb;
use carom::pipeline::*;
use carom::prelude::*;
use carom::scene::{PipelineSettings, Scene};
use carom::view::{Recorder, Replay};
use carom::{BodyMut, BodyRef, BodyTag, Contact, ContactModifier, Error, Hit, JointRef, JointTag};
use carom::{MassProperties, Movement, SaveError, SavedWorld, ShapeMut, ShapeTag, Snapshot, StepSummary};

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// A value of any type, for code that never runs.
fn any<T>() -> T {
    unreachable!()
}

fn bodies(mut body: BodyMut<'_>, seen: BodyRef<'_>, summary: StepSummary) -> Outcome {
    let _ = [Body::fixed(), Body::kinematic(), Body::dynamic().mass(1.0).mass_properties(any::<MassProperties>())];
    let _ = Body::dynamic().linear_damping(0.1).angular_damping(0.05).gravity_scale(1.0);
    let _ = Body::dynamic().locked_axes(LockedAxes::LINEAR_X | LockedAxes::ANGULAR_Z).force_threshold(1.0).ccd(true);
    body.move_towards([0.0; 3], Rotation::identity(), 0.1)?;
    body.set_pose([0.0; 3], Rotation::identity())?;
    body.set_velocity([0.0; 3], [0.0; 3])?;
    body.add_force([0.0; 3])?;
    let _: bool = seen.is_sleeping();
    let _ = World::builder().sleep_threshold(0.05, 0.5).substeps(4).threads(2);
    let _: Vec<BodyId> = summary.set_aside;
    let _ = summary.times;
    let _ = Shape::new(ConvexHull::new([[0.0; 3]; 4])?).density(1000.0).user_data(0);
    let _ = Shape::new(TriangleMesh::new([[0.0; 3]; 3], [[0, 1, 2]])?).triangle_materials([any::<MaterialId>()]);
    let _ = Shape::new(HeightField::new([0.0; 4], 2, [1.0, 1.0])?).contact_offset(0.02).rest_offset(0.0);
    Ok(())
}

fn materials(world: &mut World, id: MaterialId) -> Outcome {
    let _ = [CombineMode::Average, CombineMode::Min, CombineMode::Multiply, CombineMode::Max];
    let flags = MaterialFlags::DISABLE_FRICTION
        | MaterialFlags::DISABLE_STRONG_FRICTION
        | MaterialFlags::IMPROVED_PATCH_FRICTION
        | MaterialFlags::COMPLIANT_CONTACT
        | MaterialFlags::COMPLIANT_ACCELERATION_SPRING;
    world.set_material(id, Material::new().flags(flags).compliant(1.0, 1.0).rolling_resistance(0.0))?;
    let _ = World::builder().friction_offset_threshold(0.04).friction_correlation_distance(0.025);
    let _ = World::builder().bounce_threshold(1.0).push_out_speed(3.0);
    Ok(())
}

fn joints(world: &mut World, a: BodyId, b: BodyId, seen: JointRef<'_>) -> Outcome {
    let _ = [Joint::fixed(a, b), Joint::spherical(a, b).cone(0.1, 0.1), Joint::revolute(a, b), Joint::prismatic(a, b)];
    let _ = Joint::distance(a, b).limits(0.0, 1.0).spring(Spring::new(1.0, 1.0).rest(0.0));
    let _ = [JointAxis::X, JointAxis::Y, JointAxis::Z, JointAxis::Twist, JointAxis::SwingY, JointAxis::SwingZ];
    let motors =
        [Motor::velocity(0.0, 1.0).gains(1.0, 1.0), Motor::position(0.0, 1.0).max_speed(1.0).feed_forward(0.0)];
    let freedom = Freedom::new().limits(0.0, 1.0).spring(any()).motor(motors[0]);
    let joint = Joint::six_axis(a, b).free(JointAxis::X, freedom).local_frames(Pose::identity(), Pose::identity());
    let id = world.add_joint(joint.break_force(1.0).break_torque(1.0).collide(true))?;
    let _: [Vec3; 2] = [seen.force(), seen.torque()];
    Ok(world.remove_joint(id)?)
}

fn ccd(summary: StepSummary) {
    let _ = World::builder().ccd_passes(8);
    let _: (usize, Real) = (summary.ccd.stopped_bodies, summary.ccd.dropped_seconds);
}

fn determinism(world: &mut World, snapshot: &mut Snapshot, error: SaveError) -> Outcome {
    fn is_shared<T: Clone + Send + Sync>() {}
    is_shared::<World>();
    world.snapshot_into(snapshot)?;
    world.save()?.with_attachment(&[]).write("path")?;
    let _: bool = SavedWorld::read("path")?.is_exact();
    let _ = matches!(
        error,
        SaveError::NotASavedWorld | SaveError::CutOff { .. } | SaveError::Damaged(_) | SaveError::Newer(_)
    );
    let _ = matches!(any(), Error::Saved(SaveError::NeedsCode(_)) | Error::Interrupted);
    Ok(())
}

fn events(events: &Events, body: BodyRef<'_>) -> Outcome {
    fn has_serde<T: Clone + serde::Serialize + serde::de::DeserializeOwned>() {}
    has_serde::<Events>();
    let _: Events = Events::from_bytes(&events.to_bytes())?;
    let _: Vec<ContactReport<'_>> = events.contacts().chain(events.contacts_of(body.id())).collect();
    let _: Vec<&TriggerEvent> = events.triggers().iter().chain(events.triggers_of(body.id())).collect();
    let _: Vec<Vec3> =
        body.contacts().map(|contact: Contact<'_>| contact.force()).chain([body.contact_force()]).collect();
    let _ = World::builder().pool_static_forces(true);

    let mut writer = RecordingWriter::new(io::sink(), &Header::new(0.1))?;
    writer.step(1, events, [body.state()])?;
    writer.finish()?;
    for step in RecordingReader::new(io::empty())? {
        let _: &Events = step?.events();
    }
    Ok(())
}

fn reports(report: ContactReport<'_>, trigger: &TriggerEvent, joint: &JointEvent) {
    let _: Option<ContactReport<'_>> = report.seen_from(any());
    let _: [BodyTag; 2] = report.bodies();
    let _ = report.flags() & (ReportFlags::REMOVED_ACTOR_0 | ReportFlags::REMOVED_ACTOR_1);
    for entry in report.entries() {
        let _: [ShapeTag; 2] = entry.shapes();
        let _ = entry.flags() & (EntryFlags::REMOVED_SHAPE_0 | EntryFlags::REMOVED_SHAPE_1);
        let _ = EntryFlags::ACTOR_PAIR_HAS_FIRST_TOUCH | EntryFlags::ACTOR_PAIR_LOST_TOUCH;
        let _ = entry.events() & (ContactEvents::TOUCH_FOUND | ContactEvents::TOUCH_PERSISTS);
        let _ = ContactEvents::TOUCH_LOST | ContactEvents::TOUCH_CCD | ContactEvents::THRESHOLD_FORCE_FOUND;
        let _ = ContactEvents::THRESHOLD_FORCE_PERSISTS | ContactEvents::THRESHOLD_FORCE_LOST;
        for point in entry.points() {
            let _: ([Vec3; 3], Real) = ([point.position(), point.normal(), point.impulse()], point.separation());
            let _: ([MaterialId; 2], [Option<u32>; 2]) = (point.materials(), point.triangles());
        }
        let _: Vec<[Vec3; 2]> = entry.anchors().map(|anchor| [anchor.position(), anchor.impulse()]).collect();
    }
    let _ = report.items().count();
    for set in report.item_sets() {
        let _: (u16, u32, Real, Option<[Pose; 2]>) = (set.index(), set.pass(), set.time(), set.pose());
        let velocities = [set.pre_solver_velocity(), set.post_solver_velocity()].into_iter().flatten();
        let _: Vec<[[Vec3; 2]; 2]> = velocities.map(|each| [each.linear(), each.angular()]).collect();
        let _ = set.entries().count();
    }
    let _: (ShapeTag, ShapeTag, bool) = (trigger.trigger(), trigger.other(), trigger.is_found());
    let _: [BodyTag; 2] = [trigger.trigger_body(), trigger.other_body()];
    let _ = trigger.flags() & (TriggerFlags::REMOVED_SHAPE_TRIGGER | TriggerFlags::REMOVED_SHAPE_OTHER);
    let _: (JointTag, [BodyTag; 2], Vec3, Vec3) = (joint.joint(), joint.bodies(), joint.force(), joint.torque());
    let _ = matches!(joint.ending(), JointEnding::Broke | JointEnding::BodyRemoved);
}

/// Implements each trait that the manual asks a user to implement, with the methods that it names and no others.
#[derive(Clone)]
struct Own;

impl Listener for Own {
    fn on_contact(&mut self, _: ContactReport<'_>) {}
    fn on_trigger(&mut self, _: &[TriggerEvent]) {}
    fn on_joint(&mut self, _: &[JointEvent]) {}
}

impl FilterCallback for Own {
    fn pair_found(&mut self, pair: &FilterPair, flags: PairFlags) -> Verdict {
        let _: (PairId, [BodyTag; 2], [ShapeTag; 2]) = (pair.id(), pair.bodies(), pair.shapes());
        Verdict::new(FilterFlags::KILL | FilterFlags::SUPPRESS | FilterFlags::CALLBACK | FilterFlags::NOTIFY, flags)
    }

    fn pair_lost(&mut self, _: &FilterPair, _: bool) {}

    fn status_change(&mut self, changes: &mut StatusChanges<'_>) {
        let _: Result<(), UntrackedPair> = changes.set(any(), Verdict::kill());
    }
}

impl ContactModifier for Own {
    fn modify(&self, pair: &mut ModifiablePair<'_>) {
        let _: ([BodyTag; 2], [FilterData; 2], [Pose; 2]) = (pair.bodies(), pair.filter_data(), pair.poses());
        let _: [bool; 2] = [pair.put_first(pair.shapes()[1].id()), pair.is_swept()];
        pair.swap();
        pair.set_inverse_mass_scales([1.0; 2]);
        pair.set_inverse_inertia_scales([1.0; 2]);
        for point in pair.points_mut() {
            let _: [Option<u32>; 2] = point.triangles();
            point.set_position(point.position());
            point.set_normal(point.normal());
            point.set_separation(point.separation());
            point.set_target_velocity(point.target_velocity());
            point.set_max_impulse(point.max_impulse());
            point.set_restitution(point.restitution());
            point.set_static_friction(point.static_friction());
            point.set_dynamic_friction(point.dynamic_friction());
            point.set_rolling_resistance(point.rolling_resistance());
            point.set_stiffness(point.stiffness());
            point.set_damping(point.damping());
            point.set_ignored(point.is_ignored());
        }
    }
}

impl NarrowPhase for Own {
    fn collide(&self, _: &mut Workspace, _: &mut [PairTest<'_>], _: &mut Vec<Patch>) {}

    fn needs_deep_trees(&self) -> bool {
        false
    }
}

impl IntersectionMethod for Own {
    fn offsets(&self, _: &Collider) -> Offsets {
        any()
    }
}

impl ContactManager for Own {
    fn respond(&mut self, _: &[Material], _: &mut [NewContact]) {}
}

impl GroupManager for Own {
    fn group(&mut self, _: &[[BodyId; 2]], _: &mut [u32]) {}
}

fn filtering(world: &World, mut body: BodyMut<'_>, mut shape: ShapeMut<'_>, object: &FilterObject) -> Outcome {
    let _: (bool, u32) = (object.has_ccd(), object.attributes().bits());
    let _ = World::builder().shader(LayerShader::default()).filter_callback(Own).contact_modifier(Own);
    let _ = World::builder().kinematic_pairs(PairFiltering::Suppress, PairFiltering::Kill);
    let _ = PairFiltering::Keep;
    body.refilter();
    body.reset_filtering();
    shape.reset_filtering();
    let _: [usize; 2] = [world.warnings().len(), any::<StepSummary>().warnings];
    let _ = [
        PairFlags::SOLVE_CONTACT | PairFlags::MODIFY_CONTACTS | PairFlags::NOTIFY_CONTACT_POINTS,
        PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_TOUCH_PERSISTS | PairFlags::NOTIFY_TOUCH_LOST,
        PairFlags::NOTIFY_TOUCH_CCD | PairFlags::NOTIFY_THRESHOLD_FORCE_FOUND,
        PairFlags::NOTIFY_THRESHOLD_FORCE_PERSISTS | PairFlags::NOTIFY_THRESHOLD_FORCE_LOST,
        PairFlags::DETECT_DISCRETE_CONTACT | PairFlags::DETECT_CCD_CONTACT,
        PairFlags::PRE_SOLVER_VELOCITY | PairFlags::POST_SOLVER_VELOCITY | PairFlags::CONTACT_EVENT_POSE,
        PairFlags::CONTACT_DEFAULT | PairFlags::TRIGGER_DEFAULT,
    ];
    let _ = Shape::sphere(1.0).filter_data(GroupShader::data(0, 0)?);
    let _ = [MaskOp::Nand, MaskOp::Nor, MaskOp::Xnor, MaskOp::SwapAnd];
    let groups = GroupShader::default().groups_collide(0, 1, false)?;
    let _ = World::builder().shader(groups.mask_test([MaskOp::And, MaskOp::Or, MaskOp::Xor], [0; 2], false));
    Ok(())
}

fn queries(world: &World, hit: Hit, movement: Movement) -> Outcome {
    let (ball, here) = (|| Geometry::Sphere { radius: 1.0 }, [0.0; 3]);
    let probes = [
        Probe::ray(here, here).within(1.0).free_to_leave(),
        Probe::cast(ball(), here, here).rotation(Rotation::identity()),
        Probe::overlap(ball(), here),
        Probe::near(ball(), here),
        Probe::point(here),
    ];
    let query = world.query().with_triggers().excluding(any()).layers(1).solid_to(any::<FilterData>());
    let query = query.filter(|target| {
        let _: (BodyTag, ShapeTag, FilterData) = (target.body(), target.shape(), target.filter_data());
        target.kind() == BodyKind::Static
    });
    let _: (bool, Vec<Hit>) = (query.any(&probes[0])?, query.all(&probes[0])?);
    let _: Vec<Option<Hit>> = query.nearest_of_each(&probes)?;
    let _: (ShapeTag, Option<u32>, Vec3) = (hit.shape(), hit.triangle(), hit.position());

    let _ = CharacterController::new().max_slope(0.7).step_height(0.3).snap_distance(0.3).skin(0.01).push_force(500.0);
    let _: (Option<Hit>, Vec3, Real) = (movement.ground(), movement.ground_velocity(), movement.ground_turn());
    let _: (&[Hit], bool) = (movement.hits(), movement.is_crushed());
    Ok(())
}

fn pipeline(world: &World, space: &Space, phase: &dyn BroadPhase, response: ResponseKind) -> Outcome {
    let _ = Stages::new().cleared().depth(6).region(any::<Aabb>()).verbose(true);
    let _ = Stages::new().broad_phase(TreeBroadPhase::default()).broad_phase(BruteForceBroadPhase::default());
    let _ = Stages::new().broad_phase(SweepAndPruneBroadPhase::default());
    let _ = Stages::new().narrow_phase(TreeNarrowPhase::default()).narrow_phase(SweepAndPruneNarrowPhase::default());
    let _ = Stages::new().intersection(ShapeOffsets::default()).intersection(DiscreteIntersection::default());
    let _ = Stages::new().intersection(ProximityIntersection::new(1.0, 0.5)?.continuous(true));
    let _ = Stages::new().group_manager(IslandGroups::default());
    let _ = Stages::new().narrow_phase(Own).intersection(Own).contact_manager(Own).group_manager(Own);
    let _ = [ResponseKind::Materials, ResponseKind::Penalty, ResponseKind::Stick(Stick::WhileTouching)];
    let _ = Material::new().response(response);
    let _: bool = phase.needs_deep_trees();
    let _ = (space.approaches().len(), space.groups().count(), world.groups().count());
    let _ = [space.draw(), world.draw()].map(|drawing| drawing.lines().len() + drawing.points().len());
    Ok(())
}

fn scenes_and_replays(world: &World) -> Outcome {
    let _: (Scene, PipelineSettings) = (Scene::read("path")?, PipelineSettings::from_sofa("")?);
    let mut recorder = Recorder::new(io::sink(), &Header::new(0.1))?;
    recorder.step(1, world)?;
    recorder.finish()?;
    Ok(Replay::new("title", Header::new(0.1)).write(io::sink())?)
}
