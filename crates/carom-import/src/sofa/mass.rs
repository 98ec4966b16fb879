//! Reads `UniformMass`, which shares its mass equally and gives the inertia for each kilogram.

use carom_geometry::MassProperties;
use carom_math::{Mat3, Real};

use super::document::Element;
use crate::error::{AtLine, SceneError};
use crate::files::FileLoader;
use crate::model::Diagnostics;
use crate::text::{decode, lines, parse_numbers};

const IDENTITY: [Real; 9] = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];

/// The mass and the inertia tensor of each of `count` frames. A point has no inertia.
pub(super) fn per_frame(
    element: Element<'_>,
    (count, is_rigid): (usize, bool),
    files: &mut FileLoader<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<MassProperties, SceneError> {
    let key = if element.attribute("vertexMass").is_some() { "vertexMass" } else { "mass" };
    let (each, per_kg) = match (element.text("filename")?.filter(|&name| name != "unused"), &element.numbers(key)?[..])
    {
        (Some(name), _) => files.load(name, parse_rigid).at_line(element.line())?,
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
        element.warn(diagnostics, "it has two masses, and `totalMass` is the one that is used");
    }
    if mass <= 0.0 {
        return Err(element.invalid("the mass must be above zero"));
    }
    let inertia =
        [0, 1, 2].map(|row| [0, 1, 2].map(|column| if is_rigid { mass * per_kg[3 * row + column] } else { 0.0 }));
    Ok(MassProperties::new(mass, [0.0; 3], Mat3::from(inertia)))
}

/// The mass in a `.rigid` file, and the inertia for each kilogram.
fn parse_rigid(bytes: &[u8]) -> Result<(Option<Real>, [Real; 9]), SceneError> {
    let (text, mut mass, mut per_kg) = (decode(bytes)?, None, IDENTITY);
    let uncommented = lines(text.lossy()).map(|(number, line)| (number, line.split('#').next().unwrap_or_default()));
    let mut words = uncommented.flat_map(|(number, line)| line.split_whitespace().map(move |word| (number, word)));
    while let Some((number, key)) = words.next() {
        let values = words.by_ref().map(|(_, word)| word);
        match key {
            "vertexMass" | "mass" => mass = Some(parse_numbers::<1>(values).at_line(number)?[0]),
            "inrt" => per_kg = parse_numbers(values).at_line(number)?,
            _ => {}
        }
    }
    if mass.is_none() { Err(SceneError::invalid("the file has no `vertexMass` or `mass`")) } else { Ok((mass, per_kg)) }
}
