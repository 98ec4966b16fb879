//! The bodies of SOFA scenes, and where they come to rest.

use carom::scene::Run;
use carom::{BodyRef, Geometry};

use crate::scene_files::read_files;
use crate::support::*;

const CUBE: &[u8] = b"v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n\
    f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 3 4 8 7\nf 2 3 7 6\nf 4 1 5 8\n";

/// A slab whose top is at y = 0.
const GROUND: &str =
    r#"<Node name="Ground"><MechanicalObject template="Rigid3" dy="-1"/><OBB extents="20 1 20"/></Node>"#;

fn started(inside: &str) -> Run {
    let text = format!(
        r#"<Node dt="0.02"><DefaultPipeline/><BruteForceDetection/><LocalMinDistance alarmDistance="0.3" contactDistance="0.1"/>
        <CollisionResponse response="FrictionContact"/><EulerImplicitSolver rayleighStiffness="0.1"/>{inside}</Node>"#
    );
    let rigid = b"Xsp 3.0\r\nmass 4\r\nvolm 9\r\ninrt 1 0 0 0 2 0 0 0 3\r\ncenter 5 5 5\r\n";
    read_files(&[("a.scn", text.as_bytes()), ("cube.obj", CUBE), ("a.rigid", rigid)])
        .unwrap()
        .start(World::builder())
        .unwrap()
}

fn settled(inside: &str) -> Run {
    let mut run = started(inside);
    (0..150).for_each(|_| _ = run.step().unwrap());
    run
}

fn body<'a>(run: &'a Run, name: &str) -> BodyRef<'a> {
    run.world().body(run.body(name).unwrap()).unwrap()
}

#[test]
fn frames_and_points_become_bodies_with_their_transforms_and_masses() {
    let run = started(
        r#"<Node name="A" gravity="1 1 1"><RungeKutta4Solver rayleighMass="0.5"/>
            <MechanicalObject template="Rigid3f" position="1 0 0 0 0 0 2  0 0 0 0 0 0 1" velocity="1 2 3 4 5 6" scale="2" rx="90" rz="90" dx="10"/>
            <UniformMass totalmass="6"/><FixedConstraint indices="1"/><OBBModel defaultExtent="0.5"/></Node>
        <Node name="A"><MechanicalObject template="Rigid"/><UniformMass mass="2 1 [1 0 0,0 2 0,0 0 2]"/></Node>
        <Node name="A"><MechanicalObject template="Rigid"/><UniformMass filename="a.rigid"/></Node>
        <Node name="Dust"><MechanicalObject position="0 0 0 1 0 0"/><UniformMass vertexMass="0.5"/><Sphere listRadius="0.2" radius="0.3"/></Node>
        <Node name="Massless"><MechanicalObject template="Rigid"/><Sphere/></Node>"#,
    );
    assert_eq!((run.timestep(), run.steps_planned(), run.world().gravity()), (0.02, 500, Vec3::new(0.0, -9.81, 0.0)));
    let first = body(&run, "A[0]");
    assert_near(first.position(), [10.0, 2.0, 0.0], 1e-5);
    assert_near(first.rotation() * Vec3::y(), [0.0, 0.0, 1.0], 1e-5);
    assert_eq!(
        (first.mass(), first.angular_velocity().z, first.linear_damping(), first.angular_damping()),
        (Some(3.0), 6.0, 0.5, 0.5)
    );
    let moments = |name| body(&run, name).mass_properties().unwrap().inertia().diagonal();
    assert_eq!(["A[0]", "A", "A#2"].map(moments), [[3.0; 3], [2.0, 4.0, 4.0], [4.0, 8.0, 12.0]].map(Vec3::from));
    assert_eq!(["A[1]", "Massless"].map(|name| body(&run, name).kind()), [BodyKind::Static; 2]);
    for (name, expected) in [("Dust[0]/0", 0.2), ("Dust[1]/0", 0.3)] {
        let shape = run.world().shape(run.shape(name).unwrap()).unwrap();
        assert!(matches!(*shape.geometry(), Geometry::Sphere { radius } if radius == expected));
        assert_eq!(run.world().body(shape.body()).unwrap().mass(), Some(0.5));
    }
}

#[test]
fn every_collision_model_rests_at_its_size_and_the_contact_distance() {
    let mapped = |inside: &str| format!("<Node>{inside}<RigidMapping input='@../'/></Node>");
    let cube = "<MeshObjLoader name='l' filename='cube.obj' scale='0.5' translation='0 1 0'/><Mesh src='@l'/>";
    let models = [
        ("<TSphereModel radius='0.5' proximity='0.2'/>".into(), 0.7),
        ("<OBBCollisionModel extents='1 0.4 1'/>".into(), 0.4),
        ("<Capsule radii='0.3' heights='1'/>".into(), 0.8),
        (
            mapped(
                "<MechanicalObject position='-1 0 0 1 0 0'/><Mesh edges='0 1'/><CapsuleModel listCapsuleRadii='0.25'/>",
            ),
            0.25,
        ),
        (
            mapped(&format!(
                "{cube}<MechanicalObject position='@l.position' scale='2' dy='-2'/><Point/><Line/><Triangle/>"
            )),
            1.0,
        ),
        (mapped("<MeshTopology filename='cube.obj'/><MechanicalObject sy='0.5'/><LineCollisionModel/>"), 0.5),
        (mapped("<MeshTopology filename='cube.obj'/><MechanicalObject/><PointModel/>"), 1.0),
        (mapped("<Mesh position='-1 0 -1 -1 0 1 1 0 1 1 0 -1' quads='0 1 2 3'/><MechanicalObject/><Triangle/>"), 0.0),
        (
            "<Node><MechanicalObject position='0 1 0'/><Sphere/><RigidMapping globalToLocalCoords='1'/></Node>".into(),
            2.0,
        ),
    ];
    for (model, height) in models {
        let run = settled(&format!(
            "{GROUND}<Node name='B'><MechanicalObject template='Rigid3' dy='2'/><UniformMass/>{model}</Node>"
        ));
        assert!(
            body(&run, "B").position().y.distance(height + 0.1) < 0.005,
            "{model}: {:?}",
            body(&run, "B").position()
        );
    }
}

fn falling(name: &str, height: Real, attributes: &str) -> String {
    format!(
        "<Node name='{name}'><MechanicalObject position='0.1 {height} 0'/><UniformMass/><Sphere radius='0.5' {attributes}/></Node>"
    )
}

#[test]
fn a_static_mesh_is_solid_from_both_sides() {
    for (loader, model) in [("", ""), ("flipNormals='1'", ""), ("flipNormals='1'", "bothSide='1'")] {
        let walls = format!(
            "<MeshOBJLoader name='l' filename='cube.obj' scale='3' {loader}/><Mesh src='@l'/><MechanicalObject/><Triangle {model}/>"
        );
        let run = settled(&format!("<Node>{walls}</Node>{}", falling("B", 4.0, "")));
        assert_near(body(&run, "B").position().y, 3.6, 0.01);
    }
}

#[test]
fn groups_switches_and_a_models_own_response_decide_what_meets_and_how() {
    let upper = |lower: &str, upper: &str| {
        body(&settled(&format!("{GROUND}{}{}", falling("L", 0.6, lower), falling("U", 2.0, upper))), "U").position().y
    };
    assert_near(upper("group='1 2'", "group='3'"), 1.7, 0.01);
    assert_near(upper("group='1 2'", "group='2 3'"), 0.6, 0.01);
    assert_near(upper("active='0'", ""), 0.6, 0.01);
    assert_near(
        upper("active='false'", "contactResponse='default' contactStiffness='60'"),
        0.6 - G / (600.0 / 0.6),
        0.001,
    );

    for (switch, rest) in [(0, 0.6), (1, 1.7)] {
        let pair = format!(
            "<MechanicalObject position='0 0.6 0 0 2 0'/><UniformMass/><Sphere radius='0.5' selfCollision='{switch}'/>"
        );
        assert_near(body(&settled(&format!("{GROUND}<Node name='P'>{pair}</Node>")), "P[1]").position().y, rest, 0.01);
    }
}

#[test]
fn a_concave_body_keeps_its_hollow() {
    let mesh = trough();
    let list = |words: Vec<String>| words.join(" ");
    let points = list(mesh.vertices().iter().flat_map(|vertex| vertex.iter().map(Real::to_string)).collect());
    let triangles = list(mesh.triangles().as_flattened().iter().map(u32::to_string).collect());
    let surface =
        format!("<Mesh position='{points}' triangles='{triangles}'/><MechanicalObject/><Triangle/><RigidMapping/>");
    let trough =
        format!("<Node><MechanicalObject template='Rigid3' dy='0.1'/><UniformMass/><Node>{surface}</Node></Node>");
    assert_near(body(&settled(&format!("{GROUND}{trough}{}", falling("B", 1.5, ""))), "B").position().y, 0.9, 0.05);
}

#[test]
fn a_continuous_intersection_stops_a_shot() {
    let text = format!(
        "<Node><CCDTightInclusionIntersection continuousCollisionType='FreeMotion' alarmDistance='0.1' contactDistance='0'/>{GROUND}
        <Node name='B'><EulerExplicitSolver/><MechanicalObject dy='5' velocity='0 -1000 0'/><UniformMass/><Sphere/></Node></Node>"
    );
    let mut run = carom::scene::Scene::from_sofa(&text).unwrap().start(World::builder()).unwrap();
    run.step().unwrap();
    assert_near(body(&run, "B").position().y, 1.0, 0.01);
}
