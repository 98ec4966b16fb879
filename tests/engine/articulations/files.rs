//! URDF and MJCF files, alone and in scenes. All are of our own making.

use std::fs;
use std::path::{Path, PathBuf};

use carom::scene::{Base, Robot, RobotOptions, Scene, SceneError, SceneErrorKind, TraceWriter, VisualShape};
use serde_json::Value;

use super::*;

type Outcome = Result<(), Box<dyn std::error::Error>>;

const TETRAHEDRON: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
const COLLADA: &str = include_str!("../../fuzz/seeds/tetrahedra.dae");
const MASS: &str =
    r#"<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>"#;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/scenes").join(name)
}

/// Writes some files, and reads the first.
fn read(files: &[(&str, &str)]) -> Result<Robot, SceneError> {
    let folder = tempfile::tempdir()?;
    for (name, text) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap_or(folder.path()))?;
        fs::write(folder.path().join(name), text)?;
    }
    Robot::read(folder.path().join(files[0].0))
}

fn start(robot: &Robot) -> (World, ArticulationId) {
    let mut world = awake().gravity(robot.gravity()).build().unwrap();
    let id = robot.add_to(&mut world).unwrap();
    (world, id)
}

fn joint(name: &str, parent: &str, child: &str) -> String {
    format!(r#"<joint name="{name}" type="continuous"><parent link="{parent}"/><child link="{child}"/></joint>"#)
}

#[test]
fn a_urdfs_frames_and_inertias_are_read() -> Outcome {
    let urdf = r#"<robot name="r"><link name="tip"><inertial><origin xyz="0 0.5 0" rpy="0 1.5707963268 0"/><mass value="2"/>
        <inertia ixx="0.1" iyy="0.25" izz="0.3" ixy="0" ixz="0" iyz="0"/></inertial></link><link name="base"/>
        <joint name="j" type="revolute"><parent link="base"/><child link="tip"/><origin xyz="1 0 0" rpy="1.5707963268 0 1.5707963268"/>
        <limit lower="0.5" upper="1" effort="7" velocity="1"/></joint></robot>"#;
    let (world, id) = start(&read(&[("r.urdf", urdf)])?);
    let (own, mut mass) = (world.articulation(id)?, [0.0]);
    own.dynamics().mass_matrix(&mut mass)?;
    // The default axis is x, along which the turned inertial frame has its z.
    assert_close(mass[0], 0.3 + 2.0 * 0.25, 1e-6);
    assert_eq!((own.positions(), own.joint("j")?.description().max_force), (&[0.5][..], 7.0));
    assert_near(
        world.body(own.link("tip")?)?.centre_of_mass(),
        [1.0 + 0.5 * libm::sinf(0.5), 0.0, 0.5 * libm::cosf(0.5)],
        1e-6,
    );
    assert_eq!(world.body(own.link("base")?)?.kind(), BodyKind::Static);
    Ok(())
}

#[test]
fn meshes_are_found_in_packages_and_take_any_scale() -> Outcome {
    let top = |mesh: &str, scale: &str| -> Result<Real, Box<dyn std::error::Error>> {
        let shape = format!(r#"<geometry><mesh filename="{mesh}" scale="{scale}"/></geometry>"#);
        let urdf =
            format!(r#"<robot><link name="a"><collision>{shape}</collision><visual>{shape}</visual></link></robot>"#);
        let robot = read(&[
            ("src/kit/urdf/r.urdf", &urdf),
            ("src/kit/meshes/m.obj", TETRAHEDRON),
            ("src/other/m.DAE", COLLADA),
        ])?;
        assert!(matches!(robot.visuals(), [visual] if matches!(visual.shape, VisualShape::Mesh(..))));
        let hit = start(&robot).0.query().nearest(&Probe::cast(
            Geometry::Cuboid { half_extents: [9.0, 9.0, 1.0].into() },
            [0.0, 0.0, 11.0],
            [0.0, 0.0, -1.0],
        ))?;
        Ok(10.0 - hit.ok_or("there is no shape")?.distance())
    };
    assert_near(top("package://kit/meshes/m.obj", "1 1 2")?, 2.0, 1e-3);
    assert_near(top("package://renamed/meshes/m.obj", "1 1 -2")?, 0.0, 1e-3);
    assert_near(top("..\\meshes\\m.obj", "0.5")?, 0.5, 1e-3);
    assert_near(top("package://kit/meshes/m.obj", "1 1 0")?, 0.0, 1e-3);
    // Its unit is the centimetre, and its second copy is raised by 300 and then doubled.
    assert_near(top("package://other/m.DAE", "1 1 1")?, 5.0, 1e-3);
    Ok(())
}

#[test]
fn impossible_inertias_are_repaired_with_one_warning() -> Outcome {
    let inertial = |x, z| format!(r#"<inertial><mass value="1"/><inertia ixx="{x}" iyy="{x}" izz="{z}"/></inertial>"#);
    let links =
        [("sound", inertial(1, 2)), ("flat", inertial(1, 3)), ("point", inertial(0, 0)), ("empty", String::new())];
    let each = links.map(|(name, mass)| format!(r#"<link name="{name}">{mass}</link>{}"#, joint(name, "base", name)));
    let robot = read(&[("r.urdf", &format!(r#"<robot><link name="base"/>{}</robot>"#, each.concat()))])?;
    let warnings = Vec::from_iter(robot.warnings());
    assert!(matches!(warnings[..], [own] if own.ends_with(r#": "flat", "point", "empty""#)), "{warnings:?}");
    let (world, id) = start(&robot);
    assert_near(
        world.body(link(&world, id, "flat"))?.mass_properties().ok_or("no mass")?.inertia().diagonal(),
        [1.5, 1.5, 3.0],
        1e-4,
    );
    Ok(())
}

#[test]
fn a_fault_in_a_file_gets_its_line_and_its_cause() {
    let urdf = |rest: &str| format!("<robot>\n<link name=\"a\"/>\n<link name=\"b\">{MASS}</link>\n{rest}\n</robot>");
    let mjcf = |rest: &str| {
        format!("<mujoco>\n<worldbody><body name=\"b\">\n<joint name=\"j\"/><geom size=\"1\"/>\n{rest}\n</mujoco>")
    };
    let (sound, end) = (joint("j", "a", "b"), "</body></worldbody>");
    let cases = [
        (urdf(&joint("j", "z", "b")), "its parent: there is no link \"z\""),
        (urdf(&format!("{sound}<link name=\"b\"/>")), "the link on line 3 has this name too"),
        (urdf(&format!("{sound}{}", joint("k", "b", "a"))), "part of a cycle"),
        (urdf(&format!("{sound}{}", joint("k", "a", "b"))), "make a cycle"),
        (urdf("<xacro:arm/>"), "never expanded"),
        (urdf(&sound.replace("</joint>", "<origin xyz=\"${length} 0 0\"/></joint>")), "never expanded"),
        (urdf(&sound.replace("</joint>", "<origin xyz=\"0,5 0 0\"/></joint>")), "0,5 is not a number"),
        (urdf(&sound.replace("</joint>", "<axis xyz=\"0 0 0\"/></joint>")), "its axis must not be zero"),
        (urdf(&sound.replace("continuous", "screw")), "there is no type \"screw\""),
        (
            urdf(&format!(
                "{sound}{}<link name=\"c\"><collision><geometry><mesh filename=\"x.stl\"/></geometry></collision></link>",
                joint("k", "b", "c")
            )),
            "no file \"x.stl\"",
        ),
        (mjcf(&format!("<joint name=\"j\"/>{end}")), "the joint on line 3 has this name too"),
        (mjcf(&format!("<geom class=\"z\"/>{end}")), "there is no class \"z\""),
        (mjcf(&format!("{end}<include file=\"robot\"/>")), "included twice"),
        (mjcf(&format!("{end}<actuator><motor joint=\"k\"/></actuator>")), "there is no joint \"k\""),
        (mjcf(&format!("{}{end}", "<body>".repeat(100_000))), "levels of nesting"),
    ];
    let unsupported = [
        (mjcf(&format!("<composite/>{end}")), "composite: this element"),
        (mjcf(&format!("<joint springdamper=\"1 1\"/>{end}")), "springdamper"),
        (mjcf(&format!("{end}<tendon><spatial name=\"s\"/></tendon>")), "spatial \"s\""),
        (mjcf(&format!("{end}<actuator><general joint=\"j\" dyntype=\"filter\"/></actuator>")), "dyntype=\"filter\""),
    ];
    for (number, (text, cause)) in cases.iter().chain(&unsupported).enumerate() {
        let error = read(&[("robot", text)]).unwrap_err();
        assert!(error.to_string().contains(cause) && error.line() == Some(4), "{error}");
        assert!(error.file().is_some_and(|file| file.ends_with("robot")), "{error}");
        assert_eq!(error.kind() == SceneErrorKind::Unsupported, number >= cases.len());
    }
}

#[test]
fn an_mjcfs_classes_degrees_and_densities_are_read() -> Outcome {
    let parts = r#"<mujoco><default><geom density="500"/><default class="limb"><joint range="-90 45" armature="0.2"/>
        <geom type="box" size="0.1 0.1 0.1"/></default></default></mujoco>"#;
    let mjcf = r#"<mujoco><include file="parts/classes.xml"/><option gravity="0 0 -1"/><worldbody><frame pos="0 0 2" childclass="limb">
        <body name="arm" euler="90 0 90"><joint name="j" ref="30"/><geom size="0.5" pos="0.5 0 0"/></body></frame></worldbody>
        <actuator><motor joint="j" gear="5"/></actuator></mujoco>"#;
    let (mut world, id) = start(&read(&[("m.xml", mjcf), ("parts/classes.xml", parts)])?);
    let arm = world.body(link(&world, id, "arm"))?;
    assert_near(arm.mass().unwrap_or(0.0), 20.0, 1e-4);
    assert_near(arm.centre_of_mass(), [0.0, 0.0, 2.5], 1e-6);
    assert_eq!(world.articulation(id)?.joint("j")?.description().passive.limits, [-90f64, 45.0].map(f64::to_radians));
    assert_close(positions(&world, id)[0], 30f64.to_radians(), 1e-12);
    world.articulation_mut(id)?.set_controls(&[2.0])?;
    world.step(1e-3)?;
    assert_close(world.articulation(id)?.accelerations()[0], 10.0 / (20.0 * (1.04 / 12.0 + 0.25) + 0.2), 1e-4);
    Ok(())
}

#[test]
fn an_mjcfs_contact_rules_are_kept() -> Outcome {
    let slid = |floor: &str, puck: &str| -> Result<f64, SceneError> {
        let (mut world, id) = start(&read(&[(
            "m.xml",
            &format!(
                r#"<mujoco><worldbody><geom type="plane" {floor}/><body pos="0 0 0.1"><joint type="slide" axis="1 0 0"/><joint type="slide"/>
            <geom type="box" size="0.1 0.1 0.1" {puck}/></body></worldbody></mujoco>"#
            ),
        )])?);
        world.articulation_mut(id).and_then(|mut own| own.set_velocities(&[10.0, 0.0])).unwrap();
        run(&mut world, 30);
        Ok((10.0 - world.articulation(id).unwrap().velocities()[0]) / (0.5 * GRAVITY))
    };
    assert_close(slid(r#"friction="0.3""#, r#"friction="0.6" condim="1""#)?, 0.6, 1e-3);
    assert_close(slid(r#"friction="0.3" priority="1""#, r#"friction="0.6""#)?, 0.3, 1e-3);
    assert_close(slid(r#"condim="1""#, r#"condim="1""#)?, 0.0, 1e-6);
    assert_close(slid(r#"contype="2" conaffinity="0""#, r#"contype="0" conaffinity="2""#)?, 1.0, 1e-3);
    assert_close(slid(r#"contype="2" conaffinity="2""#, "")?, 0.0, 1e-6);
    Ok(())
}

#[test]
fn the_crawler_stands_on_its_own_floor_and_its_base_can_be_fixed() -> Outcome {
    let (mut world, id) = start(&Robot::read(sample("crawler.xml"))?);
    run(&mut world, 600);
    let weight: Real = world.bodies().filter_map(|body| body.mass()).sum::<Real>() * G;
    assert_near(world.body(link(&world, id, "world"))?.contact_force(), [0.0, 0.0, -weight], 1e-3 * weight);
    assert_close(positions(&world, id)[2], 0.22, 1e-4);
    for (name, base, count) in
        [("crawler.xml", Base::Fixed, 6), ("arm.urdf", Base::Free, 13), ("arm.urdf", Base::Fixed, 7)]
    {
        let (world, id) = start(&Robot::read_with(sample(name), &RobotOptions::new().base(base))?);
        assert_eq!(world.articulation(id)?.velocities().len(), count);
    }
    Ok(())
}

fn last_state(scene: Scene, steps: u64) -> Result<(Value, carom::SavedWorld), Box<dyn std::error::Error>> {
    let (mut run, mut text) = (scene.start(World::builder())?, Vec::new());
    (0..steps).try_for_each(|_| run.step().map(drop))?;
    TraceWriter::new(&mut text).state(&run)?;
    Ok((serde_json::from_slice(&text)?, run.save()?))
}

#[test]
fn a_scene_commands_its_robot_and_names_its_parts_also_through_a_save() -> Outcome {
    let (whole, _) = last_state(Scene::read(sample("arm.json"))?, 180)?;
    let find =
        |list: &str, name: &str| whole[list].as_array().into_iter().flatten().find(|own| own["name"] == name).cloned();
    let position = |name: &str| find("joints", name).and_then(|joint| joint["position"].as_f64()).unwrap_or(f64::NAN);
    assert_close(position("arm/turn"), 1.0, 0.01);
    assert_close(position("arm/grip_mirror"), 0.03, 1e-3);
    assert!(find("bodies", "arm/base").is_some() && find("bodies", "arm/left_finger").is_some());
    assert_close(find("bodies", "block").ok_or("no block")?["position"][2].as_f64().unwrap_or(0.0), 0.03, 1e-3);
    let (_, saved) = last_state(Scene::read(sample("arm.json"))?, 20)?;
    assert_eq!(last_state(Scene::from_saved(saved)?, 160)?.0, whole);
    Ok(())
}

#[test]
fn a_scene_refuses_a_bad_command_before_its_first_step() {
    let cases = [
        (r#""positions": {"elbo": 1}"#, "", "the nearest is \"elbow\""),
        (r#""drives": {"*": {"stiffness": -1}}"#, "", "gain"),
        (r#""drives": {"*": {"position": 1}}"#, "", "needs a stiffness"),
        ("", r#"{"step": 9, "set_drive": {"joint": "arms/turn", "drive": {}}}"#, "no robot \"arms\""),
        ("", r#"{"step": 9, "set_control": {"actuator": "arm/turn", "control": 1}}"#, "no actuator \"turn\""),
        ("", r#"{"step": 9, "remove_body": "arm/hand"}"#, "is a link"),
    ];
    for (keys, action, cause) in cases {
        let text = format!(
            r#"{{"robots": [{{"name": "arm", "file": {:?}, {keys}}}], "actions": [{action}]}}"#,
            sample("arm.urdf")
        );
        let error = Scene::from_json(&text).and_then(|scene| scene.start(World::builder())).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_floating_joint_beside_a_fixed_robot_falls() -> Outcome {
    let urdf = format!(
        r#"<robot name="r"><link name="world"/><link name="arm">{MASS}</link><link name="ball">{MASS}</link>{}{}</robot>"#,
        joint("weld", "world", "arm").replace("continuous", "fixed"),
        joint("loose", "world", "ball").replace("continuous", "floating")
    );
    let (mut world, id) = start(&read(&[("r.urdf", &urdf)])?);
    run(&mut world, 60);
    assert_close(positions(&world, id)[2], -0.5 * 9.81, 1e-4);
    Ok(())
}

#[test]
fn a_margin_of_any_width_keeps_a_geom_off_the_floor() -> Outcome {
    for margin in [0.01, 0.02, 0.05] {
        let mjcf = format!(
            r#"<mujoco><worldbody><geom type="plane" size="1 1 1"/>
            <body pos="0 0 0.2"><freejoint/><geom size="0.1" margin="{margin}"/></body></worldbody></mujoco>"#
        );
        let (mut world, id) = start(&read(&[("r.xml", &mjcf)])?);
        run(&mut world, 60);
        assert_close(positions(&world, id)[2], 0.1 + margin, 1e-4);
    }
    Ok(())
}

#[test]
fn a_scene_starts_a_mimic_and_its_leader_alike_and_refuses_a_target_with_no_gain() -> Outcome {
    let (folder, arm) = (tempfile::tempdir()?, sample("arm.urdf"));
    let open = |robot: Value| -> Result<_, Box<dyn std::error::Error>> {
        fs::write(folder.path().join("s.json"), serde_json::json!({"robots": [robot]}).to_string())?;
        Ok(Scene::read(folder.path().join("s.json"))?.start(World::builder())?)
    };
    for finger in ["grip", "grip_mirror"] {
        let moving = open(
            serde_json::json!({"name": "r", "file": arm, "positions": {finger: 0.02}, "velocities": {finger: 0.25}}),
        )?;
        let robot = moving.world().articulations().next().unwrap();
        robot.positions()[5..].iter().for_each(|&own| assert_close(own, 0.02, 1e-12));
        robot.velocities()[5..].iter().for_each(|&own| assert_close(own, 0.25, 1e-12));
    }
    let idle = open(serde_json::json!({"name": "r", "file": arm, "drives": {"elbow": {"position": 1}}}));
    assert!(idle.is_err_and(|error| error.to_string().contains("needs a stiffness")));
    Ok(())
}
