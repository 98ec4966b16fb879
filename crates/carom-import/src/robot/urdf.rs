//! Reads ROS's Unified Robot Description Format.

use std::collections::{BTreeMap, BTreeSet};

use carom_math::nalgebra::{Quaternion, UnitQuaternion};
use carom_world::{LinkJoint, LinkJointKind, Tendon};

use super::assets::{Assets, Form};
use super::{Base, Isometry, RobotFile, Vector, inertia};
use crate::error::SceneError;
use crate::message::unknown;
use crate::model::{BodyDef, LinkDef, RobotDef};
use crate::rotation::turn_about;
use crate::xml::Element;

pub(super) fn read(
    root: &Element,
    base: Base,
    assets: &mut Assets<'_>,
    file: &mut RobotFile,
) -> Result<(), SceneError> {
    refuse_xacro(root)?;
    let robot = &mut file.robot;
    (robot.name, robot.excludes_overlapping) = (root.get("name").unwrap_or_default().to_owned(), true);
    let (mut links, mut colours) = (BTreeMap::new(), BTreeMap::new());
    for element in &root.children {
        match &*element.tag.name {
            "link" => {
                robot.define("link", element.require("name")?, element)?;
                links.insert(element.require("name")?, element);
            }
            "joint" => robot.define("joint", element.require("name")?, element)?,
            "material" => colours.extend(element.get("name").zip(colour(element))),
            "loop_joint" | "constraint" => return Err(element.unsupported("a closed loop")),
            // What is left is for other programs, such as Gazebo's plugins.
            other => _ = file.diagnostics.skipped.insert(other.to_owned()),
        }
    }
    let mut shape_names = BTreeSet::new();
    let order = in_tree_order(root, &links)?;
    // A file may hang its base, and nothing else, from a link that stands for the world.
    let on_root = Vec::from_iter(order.iter().filter(|own| own.2 == Some(0)).filter_map(|own| own.1));
    let floats = matches!(on_root[..], [joint] if joint.get("type") == Some("floating"));
    for (link, joint, parent) in order {
        [link].into_iter().chain(joint).for_each(|element| note_unread(element, file));
        let name = link.require("name")?;
        let mut joints = joint.map_or(Ok(Vec::new()), |joint| read_joint(joint, file))?;
        let robot = &mut file.robot;
        match (base, parent) {
            (Base::Free, None) if !floats => joints.push(robot.floating_base()),
            (Base::Fixed, Some(0)) if floats && robot.bodies[0].shapes.is_empty() => {
                joints.retain(|joint| joint.kind != LinkJointKind::Free)
            }
            _ => {}
        }
        let mut body = read_body(link, assets)?;
        // Exporters give many shapes one name, and then none of them needs it.
        body.shapes.iter_mut().for_each(|shape| {
            _ = shape.name.take_if(|name| links.contains_key(&**name) || !shape_names.insert(name.clone()))
        });
        for visual in link.all("visual") {
            let material = visual.child("material");
            let own = material.and_then(colour).or_else(|| colours.get(material?.get("name")?).copied());
            let placed = form(visual).ok().flatten().zip(origin(visual).ok());
            robot.visuals.extend(placed.and_then(|(form, pose)| assets.visual(name, (&form, &pose), own, visual)));
        }
        let pose = joint.map_or(Ok(Isometry::identity()), origin)?;
        robot.push_link(LinkDef { name: name.to_owned(), parent, joints }, &pose, body);
    }
    add_mimics(root, file)?;
    exclude_across_bare_links(&mut file.robot);
    Ok(())
}

/// URDF lets other programs add what they like, so that is not refused. It is listed, since it may be a slip of the pen.
fn note_unread(element: &Element, file: &mut RobotFile) {
    for child in &element.children {
        let known = match &*child.tag.name {
            "inertial" | "collision" => {
                note_unread(child, file);
                continue;
            }
            "visual" | "geometry" | "material" | "parent" | "child" | "mass" => continue,
            "origin" => "xyz rpy quat_xyzw",
            "axis" => "xyz",
            "inertia" => "ixx iyy izz ixy ixz iyz",
            "dynamics" => "damping friction",
            "limit" => "lower upper effort velocity",
            "mimic" => "joint multiplier offset",
            other => {
                file.diagnostics.skipped.insert(other.to_owned());
                continue;
            }
        };
        let unread = child.tag.attributes.iter().filter(|(name, _)| !known.split(' ').any(|own| own == name));
        file.diagnostics.skipped.extend(unread.map(|(name, _)| format!("{} {name}", child.tag.name)));
    }
}

/// Macros that are left in a file would hide links and joints, or stand where numbers should.
fn refuse_xacro(root: &Element) -> Result<(), SceneError> {
    let is_read = |own: &&Element| own.is("link") || own.is("joint") || own.tag.name.starts_with("xacro:");
    let mut open = Vec::from_iter(root.children.iter().filter(is_read).rev());
    while let Some(element) = open.pop() {
        let has_macro = element.tag.attributes.iter().any(|(_, value)| value.contains("${") || value.contains("$("));
        if has_macro || element.tag.name.starts_with("xacro:") {
            return Err(element.invalid("this is a xacro file that was never expanded; run `xacro` on it first"));
        }
        open.extend(element.children.iter().rev());
    }
    Ok(())
}

fn end<'a>(joint: &'a Element, side: &str) -> Result<&'a str, SceneError> {
    joint.require_child(side)?.require("link")
}

/// A link, the joint that it hangs by, and the index of its parent.
type Hanging<'a> = (&'a Element, Option<&'a Element>, Option<usize>);

/// Depth first, with each link's children in the order of their joints.
fn in_tree_order<'a>(root: &'a Element, links: &BTreeMap<&str, &'a Element>) -> Result<Vec<Hanging<'a>>, SceneError> {
    let (mut above, mut below) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
    for joint in root.all("joint") {
        if let Some(side) =
            ["parent", "child"].into_iter().find(|side| end(joint, side).is_ok_and(|name| !links.contains_key(name)))
        {
            let line = joint.require_child(side)?.tag.line;
            let cause = format_args!("its {side}: {}", unknown("link", end(joint, side)?, links.keys()));
            return Err(SceneError::invalid_in(format_args!("joint {:?}", joint.require("name")?), cause).at_line(line));
        }
        if let Some(other) = above.insert(end(joint, "child")?, joint) {
            let cause = format_args!(
                "link {:?} already hangs by the joint on line {}, so they make a cycle",
                end(joint, "child")?,
                other.tag.line
            );
            return Err(joint.invalid(cause));
        }
        below.entry(end(joint, "parent")?).or_default().push(joint);
    }
    let mut roots = root.all("link").filter(|link| !above.contains_key(link.get("name").unwrap_or_default()));
    let (mut open, mut order) = (Vec::from_iter(roots.next().map(|link| (link, None, None))), Vec::new());
    if let Some(second) = roots.next() {
        return Err(second.invalid(format_args!(
            "no joint ties it to link {:?}, and a robot has one root",
            open[0].0.require("name")?
        )));
    }
    while let Some(own @ (link, ..)) = open.pop() {
        let name = link.require("name")?;
        for &joint in below.get(name).into_iter().flatten().rev() {
            open.push((links[end(joint, "child")?], Some(joint), Some(order.len())));
        }
        above.remove(name);
        order.push(own);
    }
    // What is left hangs from a cycle, which going up as many times as there are joints must reach.
    let upward =
        std::iter::successors(above.values().next().copied(), |joint| above.get(end(joint, "parent").ok()?).copied());
    match upward.take(above.len() + 1).last() {
        Some(joint) => Err(joint.invalid("it is part of a cycle, and a URDF must be a tree")),
        None if order.is_empty() => Err(root.invalid("it has no link")),
        None => Ok(order),
    }
}

fn origin(element: &Element) -> Result<Isometry, SceneError> {
    let Some(origin) = element.child("origin") else { return Ok(Isometry::identity()) };
    let [roll, pitch, yaw] = origin.numbers("rpy")?.unwrap_or_default();
    let rotation = match origin.numbers::<4>("quat_xyzw")? {
        Some(parts) => UnitQuaternion::new_normalize(Quaternion::from(parts)),
        None => turn_about(Vector::z(), yaw) * turn_about(Vector::y(), pitch) * turn_about(Vector::x(), roll),
    };
    Ok(Isometry::from_parts(origin.numbers::<3>("xyz")?.unwrap_or_default().into(), rotation))
}

fn colour(material: &Element) -> Option<[f64; 4]> {
    material.child("color")?.numbers("rgba").ok().flatten()
}

fn required<const N: usize>(element: &Element, attribute: &str) -> Result<[f64; N], SceneError> {
    element.require(attribute)?;
    Ok(element.numbers(attribute)?.unwrap_or([0.0; N]))
}

/// The form of a visual or a collision element. An empty `geometry` has none.
fn form(element: &Element) -> Result<Option<Form>, SceneError> {
    let Some(own) = element.require_child("geometry")?.children.first() else { return Ok(None) };
    let size = |attribute: &str| required(own, attribute).map(|[size]| size);
    Ok(Some(match &*own.tag.name {
        "box" => Form::Cuboid(Vector::from(required::<3>(own, "size")?) * 0.5),
        "sphere" => Form::Sphere(size("radius")?),
        "cylinder" => Form::Cylinder(size("radius")?, 0.5 * size("length")?),
        "capsule" => Form::Capsule(size("radius")?, 0.5 * size("length")?),
        "mesh" => {
            let scale = own.number("scale").map(|all| all.map(|all| [all; 3])).or_else(|_| own.numbers("scale"))?;
            Form::Mesh(own.require("filename")?.to_owned(), scale.unwrap_or([1.0; 3]).into())
        }
        _ => return Err(own.unsupported("this geometry")),
    }))
}

fn read_body(link: &Element, assets: &mut Assets<'_>) -> Result<BodyDef, SceneError> {
    let mut body = BodyDef { line: link.tag.line, ..BodyDef::default() };
    if let Some(inertial) = link.child("inertial") {
        let (mass, mut parts) = (inertial.child("mass").map_or(Ok([0.0]), |mass| required(mass, "value"))?, [0.0; 6]);
        for (part, name) in parts.iter_mut().zip(["ixx", "iyy", "izz", "ixy", "ixz", "iyz"]) {
            *part = inertial.child("inertia").map_or(Ok(None), |inertia| inertia.number(name))?.unwrap_or(0.0);
        }
        body.mass = inertia::given(mass[0], &origin(inertial)?, parts).map_err(|cause| link.invalid(cause))?;
    }
    for collision in link.all("collision") {
        let Some(form) = form(collision)? else { continue };
        let mut shape = assets.shape(&form, &origin(collision)?, &collision.require_child("geometry")?.children[0])?;
        shape.name = collision.get("name").filter(|name| !name.is_empty()).map(Into::into);
        body.shapes.push(shape);
    }
    Ok(body)
}

fn read_joint(element: &Element, file: &mut RobotFile) -> Result<Vec<LinkJoint>, SceneError> {
    let (name, kind) = (element.require("name")?, element.require("type")?);
    if kind == "fixed" {
        return Ok(Vec::new());
    }
    let number = |child: &str, attribute: &str| element.child(child).map_or(Ok(None), |child| child.number(attribute));
    let axis =
        Vector::from(element.child("axis").map_or(Ok(None), |axis| axis.numbers("xyz"))?.unwrap_or([1.0, 0.0, 0.0]));
    let mut joints = match kind {
        "revolute" | "continuous" => vec![LinkJoint::hinge(name, axis)],
        "prismatic" => vec![LinkJoint::slide(name, axis)],
        "floating" => vec![LinkJoint::free(name)],
        "spherical" => vec![LinkJoint::ball(name)],
        "planar" => {
            let first = Vector::ith((axis.iamax() + 1) % 3, 1.0);
            let second = axis.cross(&first);
            let slides = [("x", second.cross(&axis)), ("y", second)]
                .map(|(part, along)| LinkJoint::slide(format!("{name}_{part}"), along));
            slides.into_iter().chain([LinkJoint::hinge(name, axis)]).collect()
        }
        _ => {
            return Err(element.invalid(unknown(
                "type",
                kind,
                ["revolute", "continuous", "prismatic", "fixed", "floating", "planar"],
            )));
        }
    };
    for joint in &mut joints {
        joint.passive.damping = number("dynamics", "damping")?.unwrap_or(0.0);
        joint.passive.friction = number("dynamics", "friction")?.unwrap_or(0.0);
        // Exporters write zeros for what was never filled in.
        joint.max_force = number("limit", "effort")?.filter(|&effort| effort > 0.0).unwrap_or(f64::INFINITY);
    }
    let limits = [number("limit", "lower")?, number("limit", "upper")?];
    if ["revolute", "prismatic"].contains(&kind) && limits != [None; 2] {
        match limits.map(Option::unwrap_or_default) {
            [lower, upper] if lower > upper || [lower, upper] == [0.0; 2] => {
                let warning = format!(
                    "line {}: joint {name:?} has limits from {lower} to {upper}, which are taken for none",
                    element.tag.line
                );
                file.diagnostics.warnings.push(warning);
            }
            limits => joints[0].passive.limits = limits,
        }
    }
    Ok(joints)
}

fn add_mimics(root: &Element, RobotFile { robot, diagnostics, .. }: &mut RobotFile) -> Result<(), SceneError> {
    let all = robot.links.iter_mut().flat_map(|link| &mut link.joints);
    let mut moving = BTreeMap::from_iter(all.map(|joint| (joint.name.clone(), joint)));
    for (joint, mimic) in root.all("joint").filter_map(|joint| Some((joint, joint.child("mimic")?))) {
        let (name, leader) = (joint.require("name")?, mimic.require("joint")?);
        let (offset, is_led) = (mimic.number("offset")?.unwrap_or(0.0), moving.contains_key(leader));
        let Some(follower) = moving.get_mut(name) else { continue };
        if leader == name {
            return Err(mimic.invalid("a joint cannot mimic itself"));
        } else if is_led {
            // Its leader's limits hold it, and its own often disagree with those.
            follower.passive.limits = [f64::NEG_INFINITY, f64::INFINITY];
            robot.tendons.push(Tendon::mimic(name, leader, mimic.number("multiplier")?.unwrap_or(1.0), offset));
            robot.places.insert(("tendon", name.to_owned()), (mimic.tag.line, None));
        } else if robot.places.contains_key(&("joint", leader.to_owned())) {
            follower.passive.limits = [offset; 2];
        } else {
            // ROS runs such a file, and so some that are published have this fault.
            let line = mimic.tag.line;
            diagnostics.warnings.push(format!(
                "line {line}: joint {name:?} is left free, since there is no joint {leader:?} for it to mimic"
            ));
        }
    }
    Ok(())
}

/// A URDF makes a joint of several axes from links with no shape. The links on its two sides are neighbours all the same.
fn exclude_across_bare_links(robot: &mut RobotDef) {
    /// Neighbours with more pairs of links than this are left to the check for overlaps.
    const MAX_PAIRS: usize = 256;
    let (mut groups, mut shaped) = (Vec::new(), vec![Vec::new(); robot.links.len()]);
    for (index, link) in robot.links.iter().enumerate() {
        groups.push(link.parent.filter(|_| link.joints.is_empty()).map_or(index, |parent| groups[parent]));
        shaped[groups[index]].extend((!robot.bodies[index].shapes.is_empty()).then_some(&link.name));
    }
    let mut nearest_shaped = vec![None; robot.links.len()];
    for (group, link) in robot.links.iter().enumerate().filter(|&(index, _)| groups[index] == index) {
        let Some(parent) = link.parent.map(|parent| groups[parent]) else { continue };
        nearest_shaped[group] = if shaped[parent].is_empty() { nearest_shaped[parent] } else { Some(parent) };
        let above = nearest_shaped[group]
            .filter(|&above| above != parent && shaped[above].len() * shaped[group].len() <= MAX_PAIRS);
        for &other in above.iter().flat_map(|&above| &shaped[above]) {
            robot.exclusions.extend(shaped[group].iter().map(|&own| [own.clone(), other.clone()]));
        }
    }
}
