//! From triangles as they were exported to closed shells that face outward.
//!
//! Vertices are welded and repeated faces dropped (`soup`), faces are matched along their edges and across
//! T-junctions (`edges`), and joined into shells with one winding (`shells`). A shell whose holes are small is capped
//! (`holes`), and any other is a sheet, which is given a thickness (`sheet`). Last, shells that are cavities in others
//! are turned inward (`cavities`).

mod cavities;
mod disjoint_sets;
mod edges;
mod holes;
mod sheet;
mod shells;
mod soup;

use self::cavities::ClosedShell;
use self::shells::Shell;
use self::soup::Soup;
use super::interior::Interior;
use super::triangle::{Corners, area, volume};

/// Cracks up to these widths are closed, in turn. Rounding is dealt with first, so that the wider tolerance cannot
/// collapse a thin wall that has nothing else wrong with it.
const CRACKS: [f64; 2] = [1e-5, 1e-3];
/// A closed shell that is thinner than this on average is a sheet with two sides.
const MIN_THICKNESS: f64 = 5e-5;
/// A point this near to a closed shell is covered by it.
const COVERED: f64 = 2e-3;
/// After this many tests of a triangle, nothing more counts as covered.
const MAX_WORK: u64 = 10_000_000;

pub(super) struct Repaired {
    pub(super) interior: Interior,
    /// How far the solid may stand out from the mesh, since sheets were thickened.
    pub(super) padding: f64,
}

/// The solid that the triangles stand for, or `None` if nothing is left of them.
pub(super) fn repair(triangles: impl Iterator<Item = Corners>) -> Option<Repaired> {
    let mut soup = Soup::new(triangles);
    let mut uses = edges::of(&soup);
    if soup.drop_repeated_patches(&shells::patches(&soup, &uses)) {
        uses = edges::of(&soup);
    }
    for crack in CRACKS {
        let border = edges::border_vertices(&uses);
        if !border.is_empty() {
            soup.weld(&border, crack);
            uses = edges::split_at_t_junctions(&soup, edges::of(&soup), crack);
        }
    }

    let mut solid = Solid::default();
    let mut open = shells::shells(&soup, &uses);
    open.retain(|shell| !solid.add_if_closed(&soup, shell, |_| false));
    // Modellers leave out faces that other parts hide, and simplifiers leave stray ones behind.
    if !open.is_empty() && !solid.triangles.is_empty() {
        let closed = Interior::new(solid.triangles.clone());
        let is_covered = |&[a, b, c]: &Corners| {
            closed.work() < MAX_WORK && [(a + b + c) / 3.0, a, b, c].iter().all(|&point| closed.reaches(point, COVERED))
        };
        open.retain(|shell| !shell.faces.iter().all(|&face| is_covered(&soup.corners(face))));
        open.retain(|shell| !solid.add_if_closed(&soup, shell, is_covered));
    }

    let Solid { mut triangles, shells } = solid;
    triangles.extend(open.iter().flat_map(|shell| sheet::thicken(&soup, &shell.faces)).filter(has_area));
    let mut interior = (!triangles.is_empty()).then(|| Interior::new(triangles))?;
    cavities::turn_inward(&mut interior, &shells);
    Some(Repaired { interior, padding: if open.is_empty() { 0.0 } else { 0.5 * sheet::THICKNESS } })
}

fn has_area(corners: &Corners) -> bool {
    area(corners) > 0.0
}

/// The closed shells so far, all facing outward.
#[derive(Default)]
struct Solid {
    triangles: Vec<Corners>,
    shells: Vec<ClosedShell>,
}

impl Solid {
    /// Adds a shell if it encloses a volume once its holes are capped, and says whether it did.
    fn add_if_closed(&mut self, soup: &Soup, shell: &Shell, is_covered: impl Fn(&Corners) -> bool) -> bool {
        let mut triangles = Vec::from_iter(shell.faces.iter().map(|&face| soup.corners(face)));
        let surface: f64 = triangles.iter().map(area).sum();
        let Some(caps) = holes::caps(soup, shell, surface, is_covered) else { return false };
        triangles.extend(caps);
        let (enclosed, start) = (volume(&triangles), self.triangles.len());
        if 2.0 * enclosed.abs() <= MIN_THICKNESS * surface {
            return false;
        }
        let outward = |[a, b, c]: Corners| if enclosed > 0.0 { [a, b, c] } else { [a, c, b] };
        self.triangles.extend(triangles.into_iter().map(outward).filter(has_area));
        let winding = shell.agreement * enclosed.signum() / surface;
        self.shells.push(ClosedShell { triangles: start..self.triangles.len(), volume: enclosed.abs(), winding });
        true
    }
}
