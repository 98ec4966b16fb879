//! Scene and mesh files as people save them.

use std::fs;

use carom::scene::{Run, Scene, SceneError};

use crate::scenes::start;
use crate::support::*;

/// Reads the first of some files, which all lie in one folder.
pub(crate) fn read_files(files: &[(&str, &[u8])]) -> Result<Scene, SceneError> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    Scene::read(folder.path().join(files[0].0))
}

fn after_some_steps(mut run: Run) -> Vec<u32> {
    (0..run.steps_planned()).for_each(|_| _ = run.step().unwrap());
    assert!(run.body("球").is_some());
    state_bits(run.world())
}

#[test]
fn every_way_of_writing_a_scene_gives_the_same_run() {
    let clean = r#"{"steps": 30, "bodies": [{"kind": "static", "shapes": [{"plane": [0, 1, 0]}]},
        {"name": "球", "position": [0, 0.3, 0], "locked_axes": ["LINEAR_X"], "shapes": [{"sphere": 0.125}]}]}"#;
    let loose = r#"// A ball.
        {"Steps": 030.0, "Sleep": True, /* on a
        floor */ "BODIES": [{"Kind": "STATIC", "shapes": [{"plane": [0, +1, 0,],},],},
        {"name": "\u7403", "position": [0, 3E-1, 0], "Locked_Axes": ["linear_x"], "shapes": [{"Sphere": .125}]},],} // end"#;
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let marked = format!("\u{FEFF}{}", loose.replace('\n', "\r\n"));
    let forms = [loose.into(), utf16(&marked, u16::to_le_bytes), utf16(&marked, u16::to_be_bytes), marked.into()];
    for bytes in forms {
        let run = read_files(&[("scene.json", &bytes)]).unwrap().start(World::builder()).unwrap();
        assert_eq!(after_some_steps(run), after_some_steps(start(clean).unwrap()));
    }
}

#[test]
fn a_typo_is_refused_with_its_line_and_the_nearest_spelling() {
    let typos = [
        ("{\n\"bodies\": [{\n\"postion\": [0, 0, 0]}]}", 3, r#"the nearest is "position""#),
        ("{\"steps\": 1,\r\n\"STEPS\": 2}", 2, r#"the key "steps" is given twice"#),
        ("{\"materials\": {\"ice\": {},\n\"ice\": {}}}", 2, r#"the key "ice" is given twice"#),
        (
            "{\"materials\": {\"ice\": {}}, \"bodies\": [{\"shapes\": [{\"sphere\": 1,\n\"material\": \"ise\"}]}]}",
            2,
            r#"nearest is "ice""#,
        ),
        (
            "{\"bodies\": [{\"name\": \"ball\"}], \"actions\": [{\"step\": 1,\n\n\"remove_body\": \"bal\"}]}",
            3,
            r#"nearest is "ball""#,
        ),
        (
            "{\"bodies\": [{\"layer\": \"debris\"}], \"filter\": [{\"between\": [\"*\",\n\"debirs\"]}]}",
            2,
            r#"nearest is "debris""#,
        ),
        (
            "{\"filter\": [{\"between\": [\"*\", \"*\"], \"flags\": [\n\"SOLVE_CONTACTS\"]}]}",
            2,
            r#"nearest is "SOLVE_CONTACT""#,
        ),
        ("{\"bodies\": [{\"locked_axes\": [\"LINEAR_X\",\n\"linear_x\"]}]}", 2, "given twice"),
        ("{\"bodies\": [{\"name\": \"a\"},\n{\"name\": \"a\"}]}", 2, "two bodies have this name"),
        ("{\"bodies\": [{},\n{\"mass\": -1}]}", 2, "a body's mass must be"),
        ("{\"steps\":\n1.5}", 2, "expected a whole number"),
        ("{\"gravity\": [0, 0, 0,\n0]}", 2, "expected the list to end"),
        ("{\"gravity\": [0, NaN, 0]}", 1, "expected a number"),
        ("{\n\"about\": \"a,\n\"steps\": 1}", 2, "no closing quote"),
        ("{\n\"about\": \"C:\\meshes\"}", 2, "escapes nothing"),
        ("{/* a\rb */\r/* c", 3, "a comment has no end"),
        ("{\"steps\":\n0x10}", 2, "expected a whole number that is not negative, not `0x10}`"),
        ("{\"steps\": 1\n\"sleep\": true}", 2, "expected `,` or `}`"),
        ("{}\n{}", 2, "expected the end of the file"),
        (&format!("{{\"bodies\": [{{\"inertia\": {}", "[".repeat(100_000)), 1, "nested more than 64 deep"),
    ];
    for (text, line, words) in typos {
        let error = start(text).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(words), "{text:.200} gave: {error}");
    }
}

#[test]
fn text_in_another_encoding_is_never_misread_in_silence() {
    let unmarked_utf16 = Vec::from_iter("{}".encode_utf16().flat_map(u16::to_le_bytes));
    for (bytes, line) in [(&b"{\n\"about\": \"caf\xE9\"}"[..], 2), (&unmarked_utf16, 1)] {
        let error = read_files(&[("scene.json", bytes)]).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().ends_with("save it as UTF-8"), "{error}");
    }
    let warns = |bytes| read_files(&[("a.scn", bytes)]).unwrap().warnings().any(|warning| warning.contains("UTF-8"));
    assert!(warns(b"<Node name=\"caf\xE9\"/>") && !warns(b"<!-- caf\xE9 --><Node/>"));
}

fn mesh_of(name: &str, bytes: &[u8]) -> Result<Vec<[Vec3; 3]>, SceneError> {
    let scene = format!("{{\"bodies\": [{{\"kind\": \"static\",\n\"shapes\": [{{\"mesh\": \"{name}\"}}]}}]}}");
    let run = read_files(&[("scene.json", scene.as_bytes()), (&name.replace("missing", "other"), bytes)])?
        .start(World::builder())?;
    let Geometry::Mesh(mesh) = run.world().shape(run.shape("#0/0").unwrap()).unwrap().geometry() else { panic!() };
    Ok(mesh.triangles().iter().map(|corners| corners.map(|corner| mesh.vertices()[corner as usize])).collect())
}

#[test]
fn every_form_of_a_mesh_file_gives_the_same_triangle() {
    let binary = [
        &b"solid"[..],
        &[0; 75],
        &1_u32.to_le_bytes(),
        &[0; 12],
        &[0, 0, 0, 0, 0, 2, 3, 0, 0].map(|part| (part as f32).to_le_bytes()).concat(),
        &[0; 2],
    ];
    let counted = |count: u32| [&binary[..2].concat()[..], &count.to_le_bytes(), &binary[3..].concat()].concat();
    let miscounted = mesh_of("a.stl", &[counted(1), binary[3..].concat()].concat()).unwrap_err().to_string();
    assert!(
        miscounted.ends_with("the header counts 1 facets, and the file holds 2")
            && mesh_of("a.stl", &counted(2)).is_err()
    );
    let forms: [(&str, &[u8]); 12] = [
        ("a.obj", b"v 0 0 0\nv 0 0 2\nv 3 0 0\nf 1 2 3"),
        ("b.OBJ", b"# caf\xE9\r\nmtllib x.mtl\r\nv 0 0 0 1\r\nv\t0 0 2e0\r\nv 3 0 0 # far\r\nvt 0 0\r\nf -3/1/1 \\\r\n 2//1 3/1\r\n"),
        ("c.obj", b"\xEF\xBB\xBF# caf\xE9\rv 0 0 0\rv 0 0 2\rv 3 0 0\rf 1 2 3\r"),
        ("d.stl", b"solid x\nfacet normal 0 1 0\nouter loop\nvertex 0 0 0\nVERTEX 0 0 2\nvertex 3 0 0\nendloop\nendfacet\nendsolid"),
        ("e.stl", &binary.concat()),
        ("f.obj", b"lod 10\nbevel off\nf 1 2 3\nv 0 0 0\nv 0 0 2\nv 3 0 0\nf 1 2\nf 1\n\0"),
        ("g.obj", b"v 0 0 0\r\r\nv 0 0 2\0\nv 3 0 0\nf 1// 2// 3//\x1a"),
        ("h.stl", b"solid\nfacet\nouter loop\nvertex 0 0 0\nvertex 0 0 2\nvertex 3 0 0\nend loop\nend facet\nend solid x\n\0"),
        ("i.stl", &[&binary.concat()[..], &[0; 120]].concat()),
        ("j.stl", &[&binary.concat()[..], &[b' '; 50], b"\r\n"].concat()),
        ("k.stl", &counted(0)),
        ("l.stl", &[&counted(0)[..], &[0; 120]].concat()),
    ];
    for (name, bytes) in forms {
        assert_eq!(mesh_of(name, bytes).unwrap(), [[Vec3::zeros(), Vec3::z() * 2.0, Vec3::x() * 3.0]], "{name}");
    }
}

/// A tetrahedron in millimetres, with a vertex that no face uses.
const STRAY: &[u8] =
    b"v 0 0 0\nv 600 0 0\nv 0 600 0\nv 0 0 600\nv 9000 9000 9000\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

#[test]
fn a_mesh_is_scaled_without_its_stray_vertices_and_a_huge_one_draws_a_warning() {
    let read = |body: String| {
        read_files(&[("scene.json", format!(r#"{{"bodies": [{{{body}}}]}}"#).as_bytes()), ("a.obj", STRAY)]).unwrap()
    };
    for key in ["hull", "mesh"] {
        for scale in ["0.001", "[0.001, 0.001, 0.001]"] {
            let scene = read(format!(r#""shapes": [{{"{key}": "a.obj", "scale": {scale}}}]"#));
            assert_eq!(scene.warnings().len(), 0);
            assert_near(
                scene.start(World::builder()).unwrap().world().bodies().next().unwrap().mass().unwrap(),
                36.0,
                1e-3,
            );
        }
        let unscaled = |kind| read(format!(r#""kind": "{kind}", "shapes": [{{"{key}": "a.obj"}}]"#));
        assert!(
            unscaled("dynamic")
                .warnings()
                .any(|warning| warning.contains("600 m long, so its file may be in millimetres"))
        );
        assert_eq!(unscaled("static").warnings().len(), 0);
    }
    let robot = br#"<robot><link name="a"/><link name="b"><collision><geometry><mesh filename="a.obj"/></geometry></collision></link>
        <joint name="j" type="continuous"><parent link="a"/><child link="b"/></joint></robot>"#;
    assert!(
        read_files(&[("a.urdf", robot), ("a.obj", STRAY)])
            .unwrap()
            .warnings()
            .any(|warning| warning.contains("600 m long"))
    );
}

#[test]
fn a_concave_face_keeps_its_outline() {
    let ell = mesh_of("ell.obj", b"v 2 0 1\nv 2 0 0\nv 0 0 0\nv 0 0 2\nv 1 0 2\nv 1 0 1\nf 1 2 3 4 5 6").unwrap();
    let areas: Vec<Real> = ell.iter().map(|[a, b, c]| 0.5 * (b - a).cross(&(c - a)).y).collect();
    assert!(areas.iter().all(|&area| area >= 0.0) && areas.iter().sum::<Real>() == 3.0, "{areas:?}");
    // Stored scenes give materials by triangle number, so the cut must not change either.
    assert_eq!(areas, [0.5, 1.0, 1.0, 0.5]);
}

#[test]
fn a_faulty_mesh_file_is_named_with_its_line() {
    let faults: [(&str, &[u8], &str); 6] = [
        ("missing.obj", b"", r#"scene.json: line 2: there is no file "missing.obj""#),
        ("a.obj", b"v 0 0 0\nf 1 1 2", "a.obj: line 2: `2` is not one of the 1 vertices"),
        ("a.obj", b"\nv 0,5 0 0", "a.obj: line 2: 0,5 is not a finite number"),
        ("a.obj", b"surf 0 1", "a.obj: line 1: `surf` is not a statement"),
        ("a.stl", b"solid\nfacet\nouter loop\nvertex 0 0 0", "a.stl: the file is cut off"),
        ("a.ply", b"", "scene.json: line 2: \"a.ply\" is not an OBJ or an STL file"),
    ];
    for (name, bytes, words) in faults {
        let error = mesh_of(name, bytes).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
