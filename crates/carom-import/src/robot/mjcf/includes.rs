//! Replaces each `include` with what its file holds.

use std::path::Path;
use std::sync::Arc;

use crate::error::SceneError;
use crate::robot::assets::Assets;
use crate::xml::{Element, MAX_ELEMENTS, check_limit};

/// Of elements and included files together. The readers recurse as deep.
const MAX_DEPTH: usize = 256;

pub(super) fn expand(root: &mut Element, assets: &mut Assets<'_>) -> Result<(), SceneError> {
    expand_within(root, assets, 0, &mut 0)
}

fn expand_within(
    element: &mut Element,
    assets: &mut Assets<'_>,
    depth: usize,
    count: &mut usize,
) -> Result<(), SceneError> {
    *count += element.children.len();
    let within = check_limit("levels of nesting", depth, MAX_DEPTH).and(check_limit("elements", *count, MAX_ELEMENTS));
    within.map_err(|error| element.locate(error))?;
    for mut child in std::mem::take(&mut element.children) {
        child.file.clone_from(&element.file);
        let is_include = child.is("include");
        if is_include {
            child = read(&child, assets)?;
        }
        expand_within(&mut child, assets, depth + 1, count)?;
        if is_include { element.children.append(&mut child.children) } else { element.children.push(child) }
    }
    Ok(())
}

fn read(include: &Element, assets: &mut Assets<'_>) -> Result<Element, SceneError> {
    let name = include.require("file")?;
    let beside =
        include.file.as_deref().and_then(Path::parent).map(|folder| folder.join(name)).filter(|path| path.is_file());
    let path = assets.find(name).or_else(|error| beside.ok_or(error)).map_err(|error| include.locate(error))?;
    // MuJoCo has this rule too, and it ends any cycle.
    if !assets.read.insert(std::fs::canonicalize(&path)?) {
        return Err(include.invalid(format_args!("{name:?} is included twice")));
    }
    let parsed = crate::files::read(&path).and_then(|bytes| Element::parse(crate::text::decode(&bytes)?.lossy()));
    Ok(Element { file: Some(Arc::from(&*path)), ..parsed.map_err(|error| error.in_file(&path))? })
}
