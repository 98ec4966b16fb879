//! Reads MuJoCo's XML format. Its settings for MuJoCo's own integrator, solver and soft contacts have no counterpart here.
//!
//! The first link is the `worldbody`. The bodies in it hang from the world and not from that link, so they collide with it.

mod bodies;
mod couplings;
mod defaults;
mod geoms;
mod includes;

use std::collections::BTreeMap;

use carom_math::Real;
use carom_world::{LinkJointKind, Medium, SelfCollision};

use self::defaults::{Defaults, Node};
use super::assets::Assets;
use super::{Base, RobotFile};
use crate::error::SceneError;
use crate::model::MassDef;
use crate::xml::Element;

/// What changes only how MuJoCo draws, measures or finds its answer.
const SKIPPED_SECTIONS: [&str; 7] = ["visual", "statistic", "size", "custom", "sensor", "keyframe", "extension"];
/// The flags that take a part of the physics away, which Carom cannot.
const PHYSICAL_FLAGS: [&str; 10] = [
    "constraint",
    "equality",
    "frictionloss",
    "limit",
    "passive",
    "spring",
    "damper",
    "actuation",
    "clampctrl",
    "filterparent",
];

struct Reader<'a, 'b> {
    /// The last attribute of each name, among all the `compiler` elements.
    compiler: Element,
    defaults: Defaults<'a>,
    meshes: BTreeMap<String, &'a Element>,
    colours: BTreeMap<&'a str, &'a Element>,
    assets: &'a mut Assets<'b>,
    file: &'a mut RobotFile,
}

/// One element with the attributes of all those of a name. A file may repeat any section.
fn merged<'a>(sections: impl DoubleEndedIterator<Item = &'a Element>) -> Element {
    let mut merged = Element::default();
    for section in sections.rev() {
        merged.tag.attributes.extend(
            section.tag.attributes.iter().filter(|own| merged.get(&own.0).is_none()).cloned().collect::<Vec<_>>(),
        );
        (merged.tag.name, merged.tag.line, merged.file) =
            (section.tag.name.clone(), section.tag.line, section.file.clone());
    }
    merged
}

pub(super) fn read(
    mut root: Element,
    base: Option<Base>,
    assets: &mut Assets<'_>,
    file: &mut RobotFile,
) -> Result<(), SceneError> {
    includes::expand(&mut root, assets)?;
    file.robot.name = root.get("model").unwrap_or_default().to_owned();
    for section in &root.children {
        match &*section.tag.name {
            "compiler" | "option" | "default" | "asset" | "worldbody" | "contact" | "equality" | "tendon"
            | "actuator" => {}
            name if SKIPPED_SECTIONS.contains(&name) => _ = file.diagnostics.skipped.insert(name.to_owned()),
            _ if section.children.is_empty() && section.is("deformable") => {}
            _ => return Err(section.unsupported("this section")),
        }
    }
    let (compiler, defaults) = (merged(root.all("compiler")), Defaults::new(&root)?);
    if compiler.get("coordinate") == Some("global") {
        return Err(compiler.unsupported("coordinate=\"global\""));
    }
    let mut reader = Reader { compiler, defaults, meshes: BTreeMap::new(), colours: BTreeMap::new(), assets, file };
    root.all("asset").flat_map(|assets| &assets.children).try_for_each(|asset| reader.add_asset(asset))?;
    reader.read_world(&root)?;
    reader.read_couplings(&root)?;
    reader.read_options(&root)?;
    reader.scale_masses()?;
    base.into_iter().for_each(|base| reader.hold(base));
    Ok(())
}

impl<'a> Reader<'a, '_> {
    fn node(&self, element: &'a Element, class: Option<&str>) -> Result<Node<'a>, SceneError> {
        self.defaults.apply(element, class)
    }

    /// The factor that turns the file's angles into radians.
    fn radians(&self) -> f64 {
        if self.compiler.get("angle") == Some("radian") { 1.0 } else { 1f64.to_radians() }
    }

    fn add_asset(&mut self, asset: &'a Element) -> Result<(), SceneError> {
        if asset.is("mesh") {
            let stem = || std::path::Path::new(asset.get("file")?).file_stem()?.to_str();
            let name = asset.get("name").or_else(stem).ok_or_else(|| asset.invalid("it needs a name or a file"))?;
            if let Some(other) = self.meshes.insert(name.to_owned(), asset) {
                return Err(asset.invalid(format_args!("the mesh on line {} has this name too", other.tag.line)));
            }
        } else if asset.is("material") {
            self.colours.extend(asset.get("name").map(|name| (name, asset)));
        }
        Ok(())
    }

    fn read_options(&mut self, root: &Element) -> Result<(), SceneError> {
        let (option, robot) = (merged(root.all("option")), &mut self.file.robot);
        robot.gravity = option.numbers("gravity")?.map(|gravity| gravity.map(|part| part as Real));
        robot.medium =
            Medium::new(option.number("density")?.unwrap_or(0.0), option.number("viscosity")?.unwrap_or(0.0));
        robot.medium.wind = option.numbers::<3>("wind")?.unwrap_or_default().into();
        robot.places.insert(("medium", String::new()), (option.tag.line, option.file.clone()));
        if option.get("actuatorgroupdisable").is_some() {
            return Err(option.unsupported("actuatorgroupdisable"));
        }
        let flags = merged(root.all("option").flat_map(|option| option.all("flag")));
        for (flag, _) in flags.tag.attributes.iter().filter(|(_, value)| value == "disable") {
            match &**flag {
                "gravity" => robot.bodies.iter_mut().for_each(|body| body.gravity_scale = 0.0),
                "contact" => robot
                    .bodies
                    .iter_mut()
                    .flat_map(|body| &mut body.shapes)
                    .for_each(|shape| shape.self_collision = SelfCollision::NONE),
                flag if PHYSICAL_FLAGS.contains(&flag) => {
                    return Err(flags.unsupported(format_args!("{flag}=\"disable\"")));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn scale_masses(&mut self) -> Result<(), SceneError> {
        let Some(wanted) = self.compiler.number("settotalmass")?.filter(|&total| total > 0.0) else { return Ok(()) };
        let masses = self.file.robot.bodies.iter_mut().filter_map(|body| match &mut body.mass {
            MassDef::Explicit(properties) => Some(properties),
            _ => None,
        });
        let masses = Vec::from_iter(masses);
        let factor = wanted / masses.iter().map(|own| f64::from(own.mass())).sum::<f64>();
        masses.into_iter().for_each(|own| **own = own.with_mass((f64::from(own.mass()) * factor) as Real));
        Ok(())
    }

    /// The base is the first body that has bodies or joints in it. The others in the world are things for it to handle.
    fn hold(&mut self, base: Base) {
        let (robot, joint) = (&self.file.robot, self.file.robot.floating_base());
        let carries = |index: usize| robot.links.get(index + 1).is_some_and(|next| next.parent == Some(index));
        let roots = (1..robot.links.len()).filter(|&index| robot.links[index].parent.is_none());
        let Some(root) = roots.clone().find(|&index| carries(index)).or(roots.clone().next()) else { return };
        let joints = &mut self.file.robot.links[root].joints;
        match base {
            Base::Fixed => joints.retain(|joint| joint.kind != LinkJointKind::Free),
            Base::Free if joints.is_empty() => joints.push(joint),
            Base::Free if joints[0].kind == LinkJointKind::Free => {}
            Base::Free => {
                self.file.diagnostics.warnings.push("the base has joints of its own, so it is not made free".to_owned())
            }
        }
    }
}
