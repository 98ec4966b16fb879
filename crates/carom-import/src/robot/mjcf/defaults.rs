//! Default classes, and an element's attributes as they are once those have been applied.

use std::collections::BTreeMap;

use carom_math::nalgebra::{Matrix3, Quaternion, Rotation3, UnitQuaternion};

use crate::error::SceneError;
use crate::message::unknown;
use crate::robot::{Isometry, Vector};
use crate::rotation::turn_about;
use crate::xml::Element;

const MAIN: &str = "main";
const ACTUATORS: [&str; 4] = ["general", "motor", "position", "velocity"];
const ORIENTATIONS: [&str; 5] = ["quat", "axisangle", "euler", "xyaxes", "zaxis"];
/// Every element looks through its classes' elements, so this bounds the time that a file can take.
const MAX_SETTINGS: usize = 64;

/// Each class's parent, and the elements that it sets defaults with.
pub(super) struct Defaults<'a>(BTreeMap<&'a str, (Option<&'a str>, Vec<&'a Element>)>);

/// An element, and then those that give it defaults, nearest first.
pub(super) struct Node<'a> {
    pub(super) element: &'a Element,
    defaults: Vec<&'a Element>,
}

impl<'a> Defaults<'a> {
    pub(super) fn new(root: &'a Element) -> Result<Self, SceneError> {
        let mut classes = BTreeMap::from([(MAIN, (None, Vec::new()))]);
        let mut open = Vec::from_iter(root.all("default").rev().map(|own| (own, None)));
        while let Some((element, parent)) = open.pop() {
            let name = if parent.is_none() { MAIN } else { element.require("class")? };
            if parent.is_some() && classes.contains_key(name) {
                return Err(element.invalid(format_args!("another class is named {name:?}")));
            }
            let (_, settings) = classes.entry(name).or_insert((parent, Vec::new()));
            settings.extend(element.children.iter().filter(|child| !child.is("default")));
            crate::xml::check_limit("elements in one class", settings.len(), MAX_SETTINGS)
                .map_err(|error| element.locate(error))?;
            open.extend(element.all("default").rev().map(|child| (child, Some(name))));
        }
        Ok(Self(classes))
    }

    /// `inherited` is the class that the bodies round the element give it.
    pub(super) fn apply(&self, element: &'a Element, inherited: Option<&str>) -> Result<Node<'a>, SceneError> {
        let sets = |default: &Element| match &*element.tag.name {
            name if ACTUATORS.contains(&name) => ACTUATORS.contains(&&*default.tag.name),
            "fixed" => default.is("tendon"),
            name => default.is(name),
        };
        let (mut class, mut defaults) = (element.get("class").or(inherited).or(Some(MAIN)), Vec::new());
        while let Some(name) = class {
            let (parent, settings) =
                self.0.get(name).ok_or_else(|| element.invalid(unknown("class", name, self.0.keys())))?;
            defaults.extend(settings.iter().rev().filter(|default| sets(default)));
            class = *parent;
        }
        Ok(Node { element, defaults })
    }
}

impl<'a> Node<'a> {
    /// For an element that takes no defaults.
    pub(super) fn plain(element: &'a Element) -> Self {
        Self { element, defaults: Vec::new() }
    }

    fn sources(&self) -> impl DoubleEndedIterator<Item = &'a Element> {
        std::iter::once(self.element).chain(self.defaults.iter().copied())
    }

    pub(super) fn get(&self, attribute: &str) -> Option<&'a str> {
        self.sources().find_map(|source| source.get(attribute))
    }

    /// An attribute's numbers. One that has too few leaves the rest to its classes, and then to `values`.
    pub(super) fn numbers<const N: usize>(
        &self,
        attribute: &str,
        mut values: [f64; N],
    ) -> Result<[f64; N], SceneError> {
        for (source, text) in self.sources().rev().filter_map(|source| Some((source, source.get(attribute)?))) {
            let given = source.parse_numbers(attribute, text)?;
            let too_many = || source.invalid(format_args!("{attribute} has at most {N} numbers"));
            values.get_mut(..given.len()).ok_or_else(too_many)?.copy_from_slice(&given);
        }
        Ok(values)
    }

    pub(super) fn number(&self, attribute: &str, default: f64) -> Result<f64, SceneError> {
        self.numbers(attribute, [default]).map(|[number]| number)
    }

    /// A range, if the attribute `switch` says that it holds, or says nothing and there is one.
    pub(super) fn range(&self, attribute: &str, switch: &str) -> Result<[f64; 2], SceneError> {
        let range = self.numbers(attribute, [0.0; 2])?;
        match self.get(switch) {
            Some("true") if range[0] >= range[1] => {
                Err(self.element.invalid(format_args!("{switch} needs a {attribute} that rises")))
            }
            Some("true") => Ok(range),
            None | Some("auto") if range != [0.0; 2] => Ok(range),
            None | Some("auto" | "false") => Ok([f64::NEG_INFINITY, f64::INFINITY]),
            Some(other) => {
                Err(self.element.invalid(format_args!("{switch} must be true, false or auto, not {other:?}")))
            }
        }
    }

    /// Refuses any attribute that is not among those `known`, a list with spaces between. Those in `zero` are known too, if all
    /// their numbers are zero.
    pub(super) fn allow(&self, known: &str, zero: &str) -> Result<(), SceneError> {
        let is_in = |list: &str, name: &str| list.split(' ').any(|own| own == name);
        for (source, (name, value)) in
            self.sources().flat_map(|source| source.tag.attributes.iter().map(move |own| (source, own)))
        {
            let is_zero = || source.parse_numbers(name, value).is_ok_and(|all| all.iter().all(|&part| part == 0.0));
            let is_idle = is_in(zero, name) && (["false", "none"].contains(&&**value) || is_zero());
            if !(is_in("name class user group", name) || is_in(known, name) || is_idle) {
                return Err(source.unsupported(format_args!("{name}={value:?}")));
            }
        }
        Ok(())
    }

    /// Its position and orientation. `radians` turns its angles into those, and `sequence` is the order of its Euler angles.
    pub(super) fn pose(&self, radians: f64, sequence: &str) -> Result<Isometry, SceneError> {
        let given = self.sources().find_map(|source| ORIENTATIONS.into_iter().find(|name| source.get(name).is_some()));
        let rotation = match given {
            Some("quat") => {
                let [w, x, y, z] = self.numbers("quat", [1.0, 0.0, 0.0, 0.0])?;
                UnitQuaternion::new_normalize(Quaternion::new(w, x, y, z))
            }
            Some("axisangle") => {
                let [x, y, z, angle] = self.numbers("axisangle", [0.0; 4])?;
                turn_about([x, y, z].into(), angle * radians)
            }
            // A small letter turns about the axes as they have become, and a capital about the parent's.
            Some("euler") => sequence.chars().zip(self.numbers("euler", [0.0; 3])?).fold(
                UnitQuaternion::identity(),
                |so_far, (axis, angle)| {
                    let turn = turn_about(
                        Vector::from_fn(|index, _| f64::from("xyz".find(axis.to_ascii_lowercase()) == Some(index))),
                        angle * radians,
                    );
                    if axis.is_ascii_lowercase() { so_far * turn } else { turn * so_far }
                },
            ),
            Some("xyaxes") => {
                let all = self.numbers("xyaxes", [0.0; 6])?;
                let x = Vector::from_column_slice(&all[..3]).normalize();
                let z = x.cross(&Vector::from_column_slice(&all[3..])).normalize();
                Rotation3::from_matrix_unchecked(Matrix3::from_columns(&[x, z.cross(&x), z])).into()
            }
            Some(_) => z_toward(self.numbers("zaxis", [0.0; 3])?.into()),
            None => UnitQuaternion::identity(),
        };
        if !rotation.coords.iter().all(|part| part.is_finite()) {
            return Err(self.element.invalid(format_args!("its {} is no rotation", given.unwrap_or_default())));
        }
        Ok(Isometry::from_parts(self.numbers("pos", [0.0; 3])?.into(), rotation))
    }
}

/// The least turn that takes z to a direction.
pub(super) fn z_toward(direction: Vector) -> UnitQuaternion<f64> {
    let across = Vector::z().cross(&direction);
    let axis = if across == Vector::zeros() { Vector::x() } else { across };
    turn_about(axis, libm::atan2(across.norm(), direction.z))
}
