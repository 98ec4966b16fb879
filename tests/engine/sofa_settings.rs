//! SOFA's pipeline components, and what is skipped or refused.

use carom::pipeline::{ResponseKind, Stick};
use carom::scene::{BroadPhaseKind, IntersectionKind, NarrowPhaseKind, PipelineSettings, Scene, SceneErrorKind};

use crate::support::*;

fn settings(text: &str) -> PipelineSettings {
    PipelineSettings::from_sofa(text).unwrap()
}

#[test]
fn the_fragment_of_sofas_manual_is_read_and_steps_two_bodies() -> Outcome {
    let read = settings(
        r#"<FreeMotionAnimationLoop/>
        <DefaultPipeline depth="15" verbose="0" draw="0"/>
        <BruteForceBroadPhase/>
        <BVHNarrowPhase/>
        <MinProximityIntersection alarmDistance="1.5" contactDistance="1"/>
        <DefaultContactManager response="FrictionContactConstraint"/>"#,
    );
    assert_eq!(
        (read.animation_loop(), read.depth(), read.is_verbose(), read.draws()),
        (Some("FreeMotionAnimationLoop"), Some(15), false, false)
    );
    assert_eq!(
        (read.broad_phase(), read.narrow_phase()),
        (Some(BroadPhaseKind::BruteForce), Some(NarrowPhaseKind::Tree))
    );
    assert_eq!(
        (read.alarm_distance(), read.contact_distance(), read.response()),
        (1.5, 1.0, Some(ResponseKind::Friction(0.8)))
    );

    let mut world = awake().try_stages(|stages| read.apply(stages)).unwrap().build()?;
    world.add_body(floor())?;
    let id = world.add_body(crate_at([0.0, 2.0, 0.0]))?;
    run(&mut world, 90);
    assert_near(world.body(id)?.position().y, 1.1, 1e-3);
    assert_eq!(world.warnings(), []);
    Ok(())
}

#[test]
fn each_pipeline_component_is_read_under_each_of_its_names() {
    let (brute, sweep, tree, direct) = (
        BroadPhaseKind::BruteForce,
        BroadPhaseKind::SweepAndPrune,
        NarrowPhaseKind::Tree,
        NarrowPhaseKind::SweepAndPrune,
    );
    let phases = [
        ("<BruteForceDetection/>", Some(brute), tree),
        ("<DirectSAP/>", Some(brute), direct),
        ("<IncrSAP/>", Some(sweep), direct),
        ("<DirectSAPNarrowPhase/>", None, direct),
    ];
    for (text, broad, narrow) in phases {
        assert_eq!((settings(text).broad_phase(), settings(text).narrow_phase()), (broad, Some(narrow)));
    }
    assert_eq!(
        settings(r#"<BruteForceBroadPhase box="-1 -2 -3 1 2 3"/>"#).region().unwrap().high,
        Vec3::new(1.0, 2.0, 3.0)
    );
    assert_eq!(
        [r#"<CollisionPipeline depth="-2"/>"#, "<CollisionPipeline/>"].map(|text| settings(text).depth()),
        [Some(6); 2]
    );
    assert!(settings("<DefaultCollisionGroupManager/>").has_group_manager() && !settings("").has_group_manager());

    for name in
        ["MinProximityIntersection", "NewProximityIntersection", "LocalMinDistance", "CCDTightInclusionIntersection"]
    {
        let read = settings(&format!("<{name}/>"));
        assert_eq!((read.alarm_distance(), read.contact_distance(), read.is_continuous()), (1.0, 0.5, false));
    }
    let discrete = settings("<DiscreteIntersection/>");
    assert_eq!((discrete.intersection(), discrete.alarm_distance()), (Some(IntersectionKind::Discrete), 0.0));
    assert!(settings(r#"<CCDTightInclusionIntersection continuousCollisionType="Inertia"/>"#).is_continuous());

    let responses = [
        (
            r#"<CollisionResponse response="FrictionContact" responseParams="a=b&mu=0.25"/>"#,
            ResponseKind::Friction(0.25),
        ),
        (
            r#"<LCPConstraintSolver/><CollisionResponse response="FrictionContactConstraint"/>"#,
            ResponseKind::Friction(0.6),
        ),
        (r#"<CollisionResponse response="StickContactConstraint"/>"#, ResponseKind::Stick(Stick::ForGood)),
        (
            r#"<CollisionResponse response="StickContactConstraint" responseParams="keepAlive=0"/>"#,
            ResponseKind::Stick(Stick::WhileTouching),
        ),
        (r#"<DefaultContactManager response="default"/>"#, ResponseKind::Penalty),
        ("<CollisionResponse/>", ResponseKind::Penalty),
    ];
    responses.into_iter().for_each(|(text, kind)| assert_eq!(settings(text).response(), Some(kind), "{text}"));
}

#[test]
fn what_changes_no_motion_is_listed_as_skipped_and_an_unknown_attribute_draws_a_warning() {
    let scene = Scene::from_sofa(
        r#"<Node><RequiredPlugin name="x"/><CollisionPipeline/><CollisionResponse response="default"/><SparseLDLSolver what="1"/>
        <MechanicalObject template="Rigid3d" showObject="1" force="0 0 0 0 0 0" restScale="1" positon="1"/>
        <Node><MeshGmshLoader name="l" filename="nowhere.msh"/><OglModel name="v" src="@l"/><BarycentricMapping output="@v"/></Node>
        <Node activated="0"><Whatever/></Node></Node>"#,
    )
    .unwrap();
    assert!(scene.skipped().eq([
        "BarycentricMapping",
        "MeshGmshLoader",
        "OglModel",
        "RequiredPlugin",
        "SparseLDLSolver"
    ]));
    assert!(scene.warnings().eq([
        r#"line 2: MechanicalObject in node "Node": `positon` has no effect; the nearest attribute is `position`"#
    ]));
    assert_eq!(scene.start(World::builder()).unwrap().world().warnings().len(), 3);
}

#[test]
fn what_cannot_be_simulated_or_read_is_refused_by_name_and_line() {
    let (unsupported, invalid) = (SceneErrorKind::Unsupported, SceneErrorKind::Invalid);
    let deep = "<Node>".repeat(100_000);
    let faults = [
        (
            "<Oddity/><MeshOBJLoader filename='no.obj'/>\n<HexahedronFEMForceField/>",
            unsupported,
            r#"HexahedronFEMForceField in node "N": this makes a deformable body, and Carom simulates rigid bodies only"#,
        ),
        (
            "<MechanicalObject/><Node><MechanicalObject/><Sphere/>\n<BarycentricMapping/></Node>",
            unsupported,
            "rigid bodies only",
        ),
        ("<EulerImplicitSolver/>\n<MechanicalObject/><UniformMass/><Triangle/>", unsupported, "rigid bodies only"),
        ("\n<ConstantForceField/>", unsupported, "ConstantForceField"),
        (
            "\n<MeshGmshLoader name='l' filename='x'/><MechanicalObject src='@l'/><Sphere/>",
            unsupported,
            "MeshGmshLoader",
        ),
        ("\n<MechanicalObject template='Vec2'/><Sphere/>", unsupported, "Vec3 or Rigid3"),
        ("\n<BVHNarowPhase/>", invalid, r#"the nearest is "BVHNarrowPhase""#),
        (
            "\n<CollisionResponse response='PenaltyContactForceField'/>",
            invalid,
            r#"the nearest is "PenalityContactForceField""#,
        ),
        ("\n<Mesh filename='no.obj'/><MechanicalObject/><Triangle/>", invalid, r#"there is no file "no.obj""#),
        ("\n<MechanicalObject position='1 2'/><Sphere/>", invalid, "not a multiple of 3"),
        ("\n<MechanicalObject name='m' position='@m'/><Sphere/>", invalid, "loop"),
        ("\n<Mesh triangles='0 1 5'/><MechanicalObject/><Triangle/>", invalid, "the index 1, and there are 1 points"),
        ("\n<Node></Nod>", invalid, "malformed"),
        ("\n<Node a=1/>", invalid, "malformed"),
        ("\n<!DOCTYPE x [<!ENTITY a 'b'>]>", invalid, "entities"),
        (&format!("\n{deep}"), invalid, "more than 64 levels"),
    ];
    for (inside, kind, words) in faults {
        let error = Scene::from_sofa(&format!("<Node name='N'>{inside}</Node>")).unwrap_err();
        let kind = if words.contains("no file") { SceneErrorKind::Io } else { kind };
        assert!(
            (error.kind(), error.line()) == (kind, Some(2)) && error.to_string().contains(words),
            "{inside:.99} gave {error}"
        );
    }
    assert_eq!(
        settings("<Node><DefaultPipeline depth='3'/><Node><MeshSpringForceField/></Node></Node>").depth(),
        Some(3)
    );
}
