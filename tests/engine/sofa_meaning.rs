//! SOFA's components and attributes mean what they mean in SOFA.

use carom::BodyRef;
use carom::scene::{Run, Scene, SceneError, SceneErrorKind};

use crate::scene_files::read_files;
use crate::support::*;

const FRICTION: &str = "<FreeMotionAnimationLoop/><CollisionResponse response='FrictionContactConstraint'/>";
const PENALTY: &str = "<CollisionResponse response='PenalityContactForceField'/>";
const FRAME: &str = "<MechanicalObject template='Rigid3'";
/// Its top is at y = 0.
const FLOOR: &str =
    "<Node name='floor'><Mesh position='-50 0 -50 50 0 -50 0 0 50' triangles='0 1 2'/><MechanicalObject/>
    <Triangle name='ground' simulated='0' group='7'/></Node>";
const TETRAHEDRON: &str =
    "solid\nvertex 0 0 0\nvertex 0 1 0\nvertex 1 0 0\nendloop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 0 1\nendloop
    vertex 0 0 0\nvertex 0 0 1\nvertex 0 1 0\nendloop\nvertex 1 0 0\nvertex 0 1 0\nvertex 0 0 1\nendloop\nendsolid";

fn read(inside: &str) -> Result<Scene, SceneError> {
    let text = format!(
        "<Node><CollisionPipeline/><BruteForceDetection/>{inside}<MinProximityIntersection alarmDistance='0.3' contactDistance='0.1'/>
        <EulerImplicitSolver/></Node>"
    );
    let ball = format!(
        "<Node name='ball'>{FRAME} name='state' dx='1' dy='1'/><UniformMass/><Node><include href='skin.xml'/></Node></Node>"
    );
    read_files(&[
        ("a.scn", text.as_bytes()),
        ("ball.xml", ball.as_bytes()),
        ("skin.xml", b"<Node name='Group'><Object type='Sphere' radius='0.5'/></Node>"),
        ("loop.xml", b"<Node><include href='loop.xml'/></Node>"),
        ("bad.xml", b"<Node>\n\n<Oddity/></Node>"),
        ("a.rigid", b"Xsp 3.0\n# the mass is in kilograms\nvertexMass 2 # each\n"),
        ("a.stl", TETRAHEDRON.as_bytes()),
    ])
}

/// After so many steps of 10 ms.
fn after(steps: usize, inside: &str) -> Run {
    let mut run = read(inside).unwrap().start(World::builder()).unwrap();
    (0..steps).for_each(|_| _ = run.step().unwrap());
    run
}

fn body<'a>(run: &'a Run, name: &str) -> BodyRef<'a> {
    run.world().body(run.body(name).unwrap()).unwrap()
}

fn ball(name: &str, state: &str, model: &str) -> String {
    format!("<Node name='{name}'>{FRAME} {state}/><UniformMass/><Sphere radius='0.5' {model}/></Node>")
}

/// A slab of 2 × 0.5 × 2 m with `side` × `side` vertices on its top and on its bottom, which is at its origin.
fn slab(side: usize, models: &str) -> String {
    let coordinate = |at: usize| 2.0 * at as Real / (side - 1) as Real - 1.0;
    let points = [0.0, 0.5].map(|y| {
        String::from_iter(
            (0..side * side).map(|at| format!("{} {y} {} ", coordinate(at / side), coordinate(at % side))),
        )
    });
    let cells = (0..side * (side - 1)).filter(|at| at % side + 1 < side);
    let quads = cells.flat_map(|at| {
        [[at, at + side, at + side + 1, at + 1], [at, at + 1, at + side + 1, at + side].map(|at| at + side * side)]
    });
    let rims = [(0, 1), (side - 1, side), (side * (side - 1), 1), (0, side)].into_iter().flat_map(|(start, stride)| {
        (0..side - 1)
            .map(move |at| start + at * stride)
            .map(move |at| [at, at + stride, at + stride + side * side, at + side * side])
    });
    let quads = String::from_iter(quads.chain(rims).flatten().map(|index| format!("{index} ")));
    format!(
        "<Node><Mesh position='{}' quads='{quads}'/><MechanicalObject/>{models}<RigidMapping/></Node>",
        points.concat()
    )
}

#[test]
fn a_penalty_has_a_spring_for_each_vertex() {
    for side in [2, 5] {
        let skin = slab(side, "<Triangle/><Line/><Point/>");
        let slab = format!(
            "<Node name='slab'><EulerImplicit rayleighMass='5'/>{FRAME} dy='0.1'/><UniformMass totalMass='10'/>{skin}</Node>"
        );
        let stiffness = 10.0 * 10.0 / 0.1 * (side * side) as Real;
        assert_near(
            body(&after(400, &format!("{PENALTY}{FLOOR}{slab}")), "slab").position().y,
            0.1 - 10.0 * G / stiffness,
            1e-4,
        );
    }
}

#[test]
fn under_a_penalty_edges_that_cross_hold_where_no_vertex_does() {
    let skin = slab(2, "<Triangle/><Line/><Point/>");
    let scene = format!(
        "{PENALTY}<Node>{FRAME}/>{skin}</Node><Node name='top'><EulerImplicit rayleighMass='5'/>{FRAME} dy='0.6' ry='45'/><UniformMass/>{skin}</Node>"
    );
    assert_near(body(&after(300, &scene), "top").position().y, 0.6 - G / (8.0 * 1000.0), 1e-3);
}

#[test]
fn lists_are_padded_to_the_longest_and_to_size() {
    let particles = |attributes| {
        format!(
            "{FRICTION}<Node name='p'><Mesh position='0 0 0 2 0 0 4 0 0'/><MechanicalObject {attributes}/><UniformMass/></Node>"
        )
    };
    let speeds = |attributes| {
        let run = after(0, &particles(attributes));
        Vec::from_iter(run.world().bodies().map(|body| body.linear_velocity().x))
    };
    assert_eq!(speeds("velocity='1 0 0'"), [1.0; 3]);
    assert_eq!(speeds("position='0 0 0 0 2 0' velocity='1 0 0'"), [1.0, 0.0]);
    assert!(
        read(&particles("position='0 0 0 0 2 0' velocity='1 0 0'"))
            .unwrap()
            .warnings()
            .any(|line| line.contains("start at rest"))
    );
    assert_eq!(speeds("position='0 0 0' size='4' velocity='1 0 0 2 0 0'"), [1.0, 2.0, 0.0, 0.0]);
    assert_eq!(speeds("useTopology='0'"), [0.0]);
}

#[test]
fn a_group_means_nothing_within_a_node() {
    let pair = "<MechanicalObject position='-2 0 0 2 0 0' velocity='2 0 0 -2 0 0'/><UniformMass/><Sphere radius='0.5' selfCollision='1' group='7'/>";
    assert_near(
        body(&after(200, &format!("{FRICTION}{FLOOR}<Node name='p'>{pair}</Node>")), "p[1]").position().x,
        0.55,
        0.01,
    );
}

#[test]
fn a_fixed_frame_keeps_its_velocity_unless_sofa_projects_it() {
    for (animation_loop, attribute, travel) in [
        ("", "", 1.0),
        ("", "fixAll='1'", 1.0),
        ("", "activate_projectVelocity='1'", 0.0),
        ("<FreeMotionAnimationLoop/>", "", 0.0),
    ] {
        let pusher = format!(
            "<Node name='p'>{FRAME} velocity='1 0 0 0 0 0'/><UniformMass/><FixedConstraint {attribute}/><Sphere/></Node>"
        );
        let scene = format!("{animation_loop}{PENALTY}{pusher}");
        assert_near(body(&after(100, &scene), "p").position(), [travel, 0.0, 0.0], 1e-4);
        assert_eq!(read(&scene).unwrap().warnings().count(), usize::from(travel == 0.0));
    }
}

#[test]
fn simulated_only_keeps_two_such_models_apart() {
    let unsimulated = ball("a", "dy='1'", "simulated='0'");
    let plinth = format!("<Node>{FRAME} dx='5' dy='-1'/><OBB/></Node>{}", ball("b", "dx='5' dy='1'", "simulated='0'"));
    let run = after(100, &format!("{FRICTION}{FLOOR}{unsimulated}{plinth}"));
    assert_near(body(&run, "a").position().y, 1.0 - 0.5 * G, 0.02);
    assert_near(body(&run, "b").position().y, 0.6, 1e-3);
}

#[test]
fn a_states_short_transforms_replace_its_long_ones_and_a_loaders_do_not() {
    let place = |inside: &str| {
        body(&after(0, &format!("{FRICTION}<Node name='p'>{inside}<UniformMass/></Node>")), "p[1]").position()
    };
    let state = |attributes| place(&format!("<MechanicalObject position='0 0 0 1 1 1' {attributes}/>"));
    assert_near(state("scale3d='3 3 3' scale='2' translation='7 7 7' dx='1'"), [3.0, 2.0, 2.0], 1e-6);
    assert_near(state("scale='2' sy='5' rotation='0 0 90' rx='0'"), [1.0, 5.0, 1.0], 1e-6);
    assert_near(state("dx='1' rotation2='0 0 90' dz2='1'"), [-1.0, 2.0, 2.0], 1e-6);
    let loaded =
        "<MeshSTLLoader name='l' filename='a.stl' scale3d='3 3 3' scale='2' dx='9'/><MechanicalObject src='@l'/>";
    assert_near(place(loaded), [0.0, 6.0, 0.0], 1e-6);
    assert_eq!(after(0, &format!("{FRICTION}{loaded}<UniformMass/>")).world().body_count(), 4);
}

/// How far a box slides from 3 m/s, in units of the distance for a friction of 1.
fn slide(manager: &str, model: &str) -> Real {
    let block = format!(
        "<Node name='b'>{FRAME} dy='0.2' velocity='3 0 0 0 0 0'/><UniformMass/><OBB name='block' extents='1 0.1 1' {model}/></Node>"
    );
    let mut run = after(1, &format!("{manager}{FLOOR}{block}"));
    // The rules must outlast a save.
    run = Scene::from_saved(run.save().unwrap()).unwrap().start(World::builder()).unwrap();
    (0..200).for_each(|_| _ = run.step().unwrap());
    body(&run, "b").position().x / (9.0 / (2.0 * G))
}

#[test]
fn a_models_response_comes_before_a_rules_and_that_before_the_managers() {
    let plain = "<CollisionResponse response='FrictionContact' responseParams='mu=0.2'/>";
    let ruled = |rules| {
        format!(
            "<RuleBasedContactManager response='FrictionContact?mu=0.2' variables='grip' grip='0.4' rules='{rules}'/>"
        )
    };
    let cases = [
        (plain.into(), "", 0.2),
        (plain.into(), "contactResponse='FrictionContact'", 0.8),
        (ruled("3 * nullptr  block 7 FrictionContact?mu=0.5  * * nullptr"), "", 0.5),
        (ruled("ground * FrictionContact?mu=$grip$"), "", 0.4),
        (ruled("ground other FrictionContact"), "", 0.2),
        (ruled("* * nullptr"), "contactResponse='FrictionContact?mu=1'", 1.0),
    ];
    for (manager, model, friction) in cases {
        assert_near(slide(&manager, model) * friction, 1.0, 0.02);
    }
}

#[test]
fn a_pair_with_no_response_is_detected_and_passes_through() {
    let run = after(100, &format!("{FRICTION}{FLOOR}{}", ball("b", "dy='1'", "contactResponse='nullptr'")));
    assert_near(body(&run, "b").position().y, 1.0 - 0.5 * G, 0.02);
    assert_eq!((run.reports(), run.world().warnings()), (2, &[][..]));
}

#[test]
fn each_point_follows_its_own_frame() {
    for (mapping, radii) in [("rigidIndexPerPoint='1 0'", [0.3, 0.5]), ("indexFromEnd='1'", [-G / 2.0 + 0.9, 0.5])] {
        let skin =
            format!("<Node><MechanicalObject size='2'/><Sphere listRadius='0.5 0.3'/><RigidMapping {mapping}/></Node>");
        let frames =
            format!("<Node name='b'>{FRAME} position='0 1 0 0 0 0 1 5 1 0 0 0 0 1'/><UniformMass/>{skin}</Node>");
        let run = after(100, &format!("{FRICTION}{FLOOR}{frames}"));
        ["b[0]", "b[1]"]
            .into_iter()
            .zip(radii)
            .for_each(|(name, radius)| assert_near(body(&run, name).position().y, radius + 0.1, 0.02));
    }
}

#[test]
fn damping_sleep_gravity_and_ranges_change_the_motion() {
    let node = |name, attributes, inside| {
        format!("<Node name='{name}' {attributes}>{inside}{FRAME}/><UniformMass filename='a.rigid'/></Node>")
    };
    let scene = [
        format!("{FRICTION}<Gravity gravity='0 0 -2'/>"),
        node("plain", "", "<FixedConstraint indices=''/>"),
        node("damped", "", "<NewmarkImplicitSolver vdamping='3' rayleighMass='2'/>"),
        node("sideways", "", "<Gravity gravity='3 0 0'/>"),
        format!("<Node sleeping='1'>{}</Node>", ball("asleep", "dx='9'", "")),
        "<Node name='p'><MechanicalObject size='8'/><UniformMass/><FixedConstraint indices='0-1 7-3-2'/></Node>".into(),
    ];
    let run = after(200, &scene.concat());
    assert_eq!(body(&run, "plain").mass(), Some(2.0));
    for (name, velocity) in
        [("plain", [0.0, 0.0, -4.0]), ("damped", [0.0, 0.0, -0.4]), ("sideways", [6.0, 0.0, 0.0]), ("asleep", [0.0; 3])]
    {
        assert_near(body(&run, name).linear_velocity(), velocity, 1e-3);
    }
    assert!((0..8).filter(|at| body(&run, &format!("p[{at}]")).kind() == BodyKind::Dynamic).eq([2, 4, 6]));
}

#[test]
fn a_mass_in_a_mapped_node_is_part_of_its_body() {
    let weight = "<Node><MechanicalObject position='2 0 0'/><UniformMass totalMass='1'/><RigidMapping/></Node>";
    let run =
        after(0, &format!("{FRICTION}<Node name='b'>{FRAME} velocity='0 0 0 0 0 1'/><UniformMass/>{weight}</Node>"));
    let (own, mass) = (body(&run, "b"), body(&run, "b").mass_properties().unwrap());
    assert_eq!((mass.mass(), mass.centre(), mass.inertia().diagonal()), (2.0, Vec3::x(), Vec3::new(1.0, 3.0, 3.0)));
    assert_near(own.velocity_at([0.0; 3]), [0.0; 3], 1e-6);
}

#[test]
fn an_include_overrides_the_attributes_that_its_components_have() {
    let includes = "<include href='ball.xml' dx='2' dz='9' radius='0.25'/><include name='other' href='ball.xml' state__dy='5' wrong__dx='7'/>";
    let run = after(0, &format!("{FRICTION}{includes}"));
    assert_eq!(
        ["ball", "other"].map(|name| body(&run, name).position()),
        [Vec3::new(2.0, 1.0, 0.0), Vec3::new(1.0, 5.0, 0.0)]
    );
    assert!(matches!(
        *run.world().shape(run.shape("ball/0").unwrap()).unwrap().geometry(),
        Geometry::Sphere { radius: 0.25 }
    ));
    assert_eq!(run.files().count(), 2);
    let warnings =
        Vec::from_iter(read(&format!("{FRICTION}{includes}")).unwrap().warnings().map(|own| own.to_string()));
    assert!(matches!(&warnings[..], [first, second] if first.contains("`dz`") && second.contains("`wrong__dx`")));
}

#[test]
fn a_bilateral_constraint_is_a_ball_joint_or_a_weld() {
    let pendulum = "<Node name='post'><MechanicalObject/></Node><Node name='bob'><MechanicalObject template='Rigid3' dx='1'/><UniformMass/>
        <Node name='arm'><MechanicalObject position='-1 0 0'/><RigidMapping/></Node></Node>
        <BilateralLagrangianConstraint object1='@post' object2='@bob/arm' first_point='0' second_point='0'/>";
    let (mut run, mut fastest) = (after(0, &format!("{FRICTION}{pendulum}")), 0.0);
    for _ in 0..150 {
        run.step().unwrap();
        assert_near(body(&run, "bob").position().norm(), 1.0, 1e-3);
        fastest = greatest([fastest, body(&run, "bob").angular_velocity().norm()]);
    }
    // It has 2 kg·m² about the pivot, and drops 1 m.
    assert_near(fastest, G.sqrt(), 0.01);

    let weld = "<BilateralInteractionConstraint object1='@a' object2='@b' first_point='0' second_point='0' rest_vector='3 0 0 0 0 0'/>";
    let run = after(
        100,
        &format!("{FRICTION}<Node name='a'>{FRAME}/></Node>{}{weld}", ball("b", "dx='3' velocity='0 0 0 1 1 1'", "")),
    );
    assert_near(body(&run, "b").pose().transform_point(&[1.0; 3].into()).coords, [4.0, 1.0, 1.0], 0.02);
}

#[test]
fn a_sliding_point_runs_down_its_segment_and_stops_at_the_end() {
    let rail = "<Node name='rail'><MechanicalObject position='0 0 0 4 -3 0'/></Node><Node name='bead'><MechanicalObject/><UniformMass/></Node>
        <SlidingLagrangianConstraint object1='@bead' object2='@rail' sliding_point='0' axis_1='0' axis_2='1'/>";
    for (steps, distance) in [(100, 0.5 * 0.6 * G), (300, 5.0)] {
        assert_near(
            body(&after(steps, &format!("{FRICTION}{rail}")), "bead").position(),
            [0.8 * distance, -0.6 * distance, 0.0],
            0.01,
        );
    }
}

#[test]
fn every_solver_is_read_under_its_old_and_new_names() {
    let linear = "EigenSimplicialLDLT EigenSparseLU CholeskySolver CGSolver AsyncSparseLDLSolver SVDLinearSolver MINRESSolver \
        ShewchukPCGLinearSolver SSORPreconditioner AMDOrderingMethod MatrixLinearSystem NNCGConstraintSolver ClipPlane";
    let ode = "EulerImplicit ImplicitEuler Euler EulerSolver RungeKutta4 CentralDifferenceSolver Newmark VariationalSymplecticSolver \
        BDFOdeSolver EulerImplicitIntegrationScheme";
    for (names, is_ode) in [(linear, false), (ode, true)] {
        for name in names.split(' ') {
            let scene = Scene::from_sofa(&format!("<Node><{name}/>{}</Node>", ball("b", "", ""))).unwrap();
            assert_eq!(scene.skipped().eq([name]), !is_ode);
            assert_eq!(
                body(&scene.start(World::builder()).unwrap(), "b").kind() == BodyKind::Dynamic,
                is_ode,
                "{name}"
            );
        }
    }
    assert_eq!(after(0, &format!("{PENALTY}<MultiStepAnimationLoop collisionSteps='4'/>")).timestep(), 0.0025);
}

#[test]
fn what_would_change_the_motion_and_is_not_honoured_is_refused() {
    let (unsupported, invalid) = (SceneErrorKind::Unsupported, SceneErrorKind::Invalid);
    let frame = |inside: &str| format!("<Node>{inside}{FRAME}/><UniformMass/></Node>");
    let faults = [
        (frame("<EulerImplicitSolver firstOrder='1'/>"), unsupported, "`firstOrder` would change the motion"),
        (frame("<StaticSolver/>"), unsupported, "through time"),
        (frame("<FixedConstraint endTime='2'/>"), unsupported, "`endTime`"),
        (frame("<BoxROI name='r'/><FixedConstraint indices='@r.indices'/>"), unsupported, "BoxROI"),
        (frame("<FixedConstraint indices='0-99999999'/>"), invalid, "stands for more than"),
        (format!("{FRAME} externalForce='0 1 0 0 0 0'/>"), unsupported, "`externalForce`"),
        ("<Oddity/><include href='none.xml'/><TriangularBendingSprings/>".into(), unsupported, "deformable"),
        ("<MechanicalObject/><DiagonalMass/><Oddity/><Point/>".into(), unsupported, "deformable"),
        ("<Oddity/><SPHFluidForceField/>".into(), unsupported, "deformable"),
        ("<include href='none.xml'/>".into(), SceneErrorKind::Io, "there is no file"),
        ("<include href='loop.xml'/>".into(), invalid, "levels of nesting"),
        ("<include href='bad.xml'/>".into(), unsupported, r#"(line 3 of "bad.xml")"#),
    ];
    for (inside, kind, words) in faults {
        let error = read(&inside).unwrap_err();
        assert!(
            (error.kind(), error.line()) == (kind, Some(1)) && error.to_string().contains(words),
            "{inside} gave {error}"
        );
    }
}
