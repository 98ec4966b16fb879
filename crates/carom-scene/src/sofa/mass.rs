//! `UniformMass` (rules P28 and P41).

use carom_math::Real;

use super::Remarks;
use super::document::Element;
use crate::SceneError;
use crate::error::OnLine;
use crate::files::{Folders, decode_loosely, lines, numbers};
use crate::format::Vector;

const IDENTITY: [Real; 9] = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];

/// The mass and the inertia tensor of each of `count` frames.
pub(super) fn of_each(
    element: Element<'_>,
    count: usize,
    folders: &Folders,
    remarks: &mut Remarks,
) -> Result<(Real, [Vector; 3]), SceneError> {
    let key = if element.written("vertexMass").is_some() { "vertexMass" } else { "mass" };
    let (each, per_kg) = match (element.text("filename")?, &element.numbers(key)?[..]) {
        (Some(name), _) => folders.load(name, parse_rigid).on(element.line())?,
        (None, []) => (None, IDENTITY),
        (None, &[mass] | &[mass, _]) => (Some(mass), IDENTITY),
        (None, &[mass, _, ref tensor @ ..]) => (
            Some(mass),
            tensor
                .try_into()
                .map_err(|_| element.invalid(format_args!("`{key}` is a mass, a volume and nine numbers")))?,
        ),
    };
    let total = element.number("totalMass")?.or(element.number("totalmass")?);
    let mass = total.map(|total| total / count as Real).or(each).unwrap_or(1.0 / count as Real);
    if each.is_some_and(|each| each != mass) {
        remarks.warn(element, "it has two masses, and `totalMass` is the one that is used");
    }
    if mass <= 0.0 {
        return Err(element.invalid("the mass must be above zero"));
    }
    Ok((mass, [0, 1, 2].map(|row| [0, 1, 2].map(|column| mass * per_kg[3 * row + column]))))
}

/// The mass in a `.rigid` file, and the inertia for each kilogram.
fn parse_rigid(bytes: &[u8]) -> Result<(Option<Real>, [Real; 9]), SceneError> {
    let (text, mut mass, mut per_kg) = (decode_loosely(bytes), None, IDENTITY);
    let mut words = lines(&text).flat_map(|(number, line)| line.split_whitespace().map(move |word| (number, word)));
    while let Some((number, key)) = words.next() {
        let values = words.by_ref().map(|(_, word)| word);
        match key {
            "vertexMass" | "mass" => mass = Some(numbers::<1>(values).on(number)?[0]),
            "inrt" => per_kg = numbers(values).on(number)?,
            _ => {}
        }
    }
    if mass.is_none() {
        Err(SceneError::malformed("the file has no `vertexMass` or `mass`"))
    } else {
        Ok((mass, per_kg))
    }
}
