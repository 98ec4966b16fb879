//! A convex solid against a half space.

use carom_geometry::{Convex, Face};
use carom_math::{Frame, Real, Vec3, min};

use crate::convex::{NEAREST_FEATURE, Points};
use crate::outlook::Outlook;
use crate::patch::{Patch, PatchPoint};
use crate::tolerances::PLANE_DEPTH_SLOP;

/// Appends the patch, if there is one, and returns the gap.
pub(crate) fn collide(
    solid: &Convex<'_>,
    frame: &Frame,
    normal: Vec3,
    (margin, outlook): (Real, Option<&Outlook>),
    patches: &mut Vec<Patch>,
) -> Real {
    let (down, radius, size) = (-frame.local_vector(normal), solid.rounding(), solid.inner_radius());
    let point = |local: Vec3, feature: u32| {
        let core = frame.point(local);
        PatchPoint::new(core, normal.dot(&core) - radius, feature)
    };
    let lowest = point(solid.support(down).0, NEAREST_FEATURE);
    let ahead = outlook.filter(|outlook| !outlook.is_short_sighted);
    if lowest.separation < margin + ahead.map_or(0.0, |outlook| outlook.closing(normal)) {
        let margin = margin + ahead.map_or(0.0, |outlook| outlook.range(normal));
        let mut face = Face::default();
        solid.face(down, &mut face);
        let corners = (0..).zip(&face.corners).map(|(index, &corner)| point(corner, (face.id << 8) | index));
        let mut points: Points = corners.filter(|point| point.separation < margin).collect();
        let deepest = points.iter().map(|point| point.separation).fold(Real::MAX, min);
        if deepest > lowest.separation + PLANE_DEPTH_SLOP * size {
            points.push(lowest);
        }
        patches.push(Patch::reduced(normal, radius, &points, size));
    }
    lowest.separation
}
