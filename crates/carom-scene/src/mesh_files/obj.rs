//! Wavefront OBJ: vertices, faces and lines.

use super::{MeshFile, triangulate};
use crate::SceneError;
use crate::error::OnLine;
use crate::files::{decode_loosely, lines, numbers};

/// These say only how a mesh looks.
const LOOKS: [&str; 12] = ["vt", "vn", "vp", "o", "g", "s", "p", "mg", "usemtl", "mtllib", "usemap", "maplib"];

pub(super) fn parse(bytes: &[u8]) -> Result<MeshFile, SceneError> {
    let (text, mut mesh, mut statement) = (decode_loosely(bytes), MeshFile::default(), String::new());
    for (number, line) in lines(&text).chain([(0, "")]) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        statement.extend([line.trim_end_matches('\\'), " "]);
        // A name may end as a Windows folder does.
        let is_continued =
            line.ends_with('\\') && !LOOKS.contains(&statement.split_whitespace().next().unwrap_or_default());
        if !is_continued {
            add(&mut mesh, statement.split_whitespace()).on(number)?;
            statement.clear();
        }
    }
    Ok(mesh)
}

fn add<'a>(mesh: &mut MeshFile, mut words: impl Iterator<Item = &'a str>) -> Result<(), SceneError> {
    let count = mesh.vertices.len();
    match words.next() {
        Some("v") => mesh.vertices.push(numbers(words)?),
        Some("f") => triangulate(&mesh.vertices, indices(words, count, 3)?, &mut mesh.triangles)?,
        Some("l") => mesh.edges.extend(indices(words, count, 2)?.array_windows()),
        Some(other) if !LOOKS.contains(&other) => {
            return Err(SceneError::malformed(format_args!("`{other:.32}` is not a statement of a polygon mesh")));
        }
        _ => {}
    }
    Ok(())
}

/// They count from 1, or back from the last vertex so far.
fn indices<'a>(words: impl Iterator<Item = &'a str>, count: usize, least: usize) -> Result<Vec<u32>, SceneError> {
    let index = |word: &str| {
        let given: Option<i64> = word.split('/').next().and_then(|index| index.parse().ok());
        let index = given.map(|given| if given < 0 { given + count as i64 } else { given - 1 });
        let known = index.filter(|index| (0..count as i64).contains(index)).map(|index| index as u32);
        known.ok_or_else(|| {
            SceneError::malformed(format_args!("`{word:.32}` is not one of the {count} vertices so far"))
        })
    };
    let indices = words.map(index).collect::<Result<Vec<_>, _>>()?;
    if indices.len() < least {
        Err(SceneError::malformed(format_args!("expected at least {least} vertices")))
    } else {
        Ok(indices)
    }
}
