//! Scene files, and the mesh files that they name.

use std::fs;
use std::path::Path;

use carom::World;
use carom::scene::Scene;

use super::support::{Outcome, sample_files, step_and_trace};

pub(super) fn json_seeds(root: &Path) -> Vec<Vec<u8>> {
    sample_files(
        root,
        &["docs/scenes", "tests/stored", "tests/stored/source", "crates/carom-scene/tests/stored", "tests/fuzz/seeds"],
        "json",
    )
}

pub(super) fn sofa_seeds(root: &Path) -> Vec<Vec<u8>> {
    sample_files(root, &["docs/scenes", "tests/fuzz/seeds"], "scn")
}

pub(super) fn robot_seeds(root: &Path, extension: &str) -> Vec<Vec<u8>> {
    sample_files(root, &["docs/scenes", "tests/fuzz/seeds"], extension)
}

pub(super) fn collada_seeds(root: &Path) -> Vec<Vec<u8>> {
    sample_files(root, &["tests/fuzz/seeds"], "dae")
}

pub(super) fn obj_seeds(_: &Path) -> Vec<Vec<u8>> {
    let concave = "# an ell\no ell\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0.5 0.5 -1 1\nvn 0 0 1\nvt 0 0\n\
        f 3 4 5 6 1 2\nf 2/1/1 1/1/1 \\\n 7/1/1\nf -5//1 -6//1 -1//1\nl 1 7\n";
    vec![concave.into()]
}

/// A tetrahedron, as text and in binary.
pub(super) fn stl_seeds(_: &Path) -> Vec<Vec<u8>> {
    let vertices: [[f32; 3]; 4] = [[0.0; 3], [1.5, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 0.5]];
    let facets = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]].map(|facet| facet.map(|corner| vertices[corner]));
    let (mut text, mut binary) = ("solid seed\n".to_owned(), [&[0xff; 80][..], &4_u32.to_le_bytes()].concat());
    for corners in facets {
        let lines = String::from_iter(corners.map(|[x, y, z]| format!("vertex {x} {y} {z}\n")));
        text += &format!("facet normal 0 0 0\nouter loop\n{lines}endloop\nendfacet\n");
        let numbers = corners.into_iter().flatten().flat_map(f32::to_le_bytes);
        binary.extend([0; 12].into_iter().chain(numbers).chain([0; 2]));
    }
    vec![(text + "endsolid seed\n").into(), binary]
}

pub(super) fn run_scene(bytes: &[u8]) -> Outcome {
    run_files(&[
        ("arm.urdf", include_bytes!("../../../../docs/scenes/arm.urdf")),
        ("part.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"),
        ("part.rigid", b"vertexMass 2 inrt 1 0 0 0 2 0 0 0 2"),
        ("part.inc", br#"<Node name="Group"><MechanicalObject name="m" template="Rigid3" dx="0"/><UniformMass/><Sphere/></Node>"#),
        ("scene", bytes),
    ])
}

/// Uses a mesh file both as a static mesh and as a dynamic hull.
pub(super) fn run_mesh(extension: &str, bytes: &[u8]) -> Outcome {
    let name = format!("mesh.{extension}");
    let scene = format!(
        r#"{{"bodies": [{{"kind": "static", "shapes": [{{"mesh": "{name}"}}]}}, {{"shapes": [{{"hull": "{name}"}}]}}]}}"#
    );
    run_files(&[("scene", scene.as_bytes()), (&name, bytes)])
}

/// Runs the one of some files that is named `scene`. The last is the input, so an error's line must be one that it has.
fn run_files(files: &[(&str, &[u8])]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let started = Scene::read(folder.path().join("scene")).and_then(|scene| scene.start(World::builder()));
    let mut run = started.inspect_err(|error| {
        let line_breaks = files[files.len() - 1].1.iter().filter(|byte| b"\r\n".contains(byte)).count();
        let is_in_input = error.file().is_some_and(|file| file.ends_with(files[files.len() - 1].0));
        assert!(!is_in_input || error.line().is_none_or(|line| line as usize <= line_breaks + 1), "{error}");
        assert!(!error.to_string().contains(char::is_control), "{error:?}");
    })?;
    step_and_trace(&mut run)
}
