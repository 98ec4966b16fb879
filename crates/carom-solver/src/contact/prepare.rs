//! From manifolds to rows: refreshes the points at the bodies' placements, and gathers the warm start.

use carom_core::manifold::{MOST_POINTS, Manifold, Point};
use carom_core::{BodyKind, MaterialFlags, NONE, Velocity};
use carom_simd::{
    LANES, Lanes, Mask, Row, Simd, Wide, WideMatrix, WideRotation, WideVector, columns, dispatch, each_lane, row_of,
};

use super::anchors::{Anchors, Candidates};
use super::{Batch, Levers, RowLoan, Twists};
use crate::body::{Mobility, Twist, WideMobility};
use crate::group::Inputs;
use crate::settings::{SLIDING_SPEED, Step};
use crate::sharing::Loan;

/// Where the bodies of eight manifolds are.
pub(super) struct Frames<S: Simd> {
    pub(super) first: WideMatrix<S>,
    pub(super) second: WideMatrix<S>,
    /// From the second body's origin to the first's. Nothing else is absolute, so distance from the origin costs no
    /// more precision than the placements have already lost.
    pub(super) offset: WideVector<S>,
    pub(super) normal: WideVector<S>,
    pub(super) local_normal: WideVector<S>,
}

/// The rows of the group's bodies.
#[derive(Clone, Copy)]
struct BodyRows<'a> {
    velocity: &'a [Lanes],
    mobility: &'a [Mobility],
}

/// All that is known of the bodies of one batch.
struct Context<'a, S: Simd, const TWO: bool> {
    step: &'a Step,
    frames: Frames<S>,
    mobility: [WideMobility<S>; 2],
    velocity: Twists<S, TWO>,
    /// The velocities of kinematic partners, if there are any.
    driver: Option<Twist<S>>,
    warm_start: Twists<S, TWO>,
}

pub(crate) fn prepare(
    inputs: &Inputs<'_>,
    velocity: &[Lanes],
    mobility: &[Mobility],
    batches: &mut [Batch],
    mut manifolds: Loan<'_, Manifold, LANES>,
    mut warm_start: RowLoan<'_>,
) {
    let rows = BodyRows { velocity, mobility };
    dispatch!(inputs.step.settings.simd, simd => {
        for (index, batch) in batches.iter_mut().enumerate() {
            if warm_start.packs()[index][LANES..] == [NONE; LANES] {
                prepare_batch::<_, false>(simd, inputs, rows, batch, &mut manifolds, &mut warm_start, index);
            } else {
                prepare_batch::<_, true>(simd, inputs, rows, batch, &mut manifolds, &mut warm_start, index);
            }
        }
    });
}

#[inline(always)]
fn prepare_batch<S: Simd, const TWO: bool>(
    simd: S,
    inputs: &Inputs<'_>,
    rows: BodyRows<'_>,
    batch: &mut Batch,
    loan: &mut Loan<'_, Manifold, LANES>,
    warm_start: &mut RowLoan<'_>,
    index: usize,
) {
    // Spare lanes repeat the first manifold. They have no bodies, so they have no mass and write nothing.
    let (pack, body_rows) = (&loan.packs()[index], &warm_start.packs()[index]);
    let Some(lead) = loan.get(index, 0) else { return };
    let manifolds = each_lane!(lane => loan.get(index, lane).unwrap_or(lead));
    let links = each_lane!(lane => inputs.links.get(pack[lane] as usize).unwrap_or(&inputs.links[pack[0] as usize]));
    let (mut points, mut driven) = (0, false);
    for link in links {
        (points, driven) = (points.max(link.points), driven | (link.partner == BodyKind::Kinematic));
    }
    (batch.shape.points, batch.shape.two_bodies, batch.shape.driven) = (points, TWO.into(), driven.into());

    let surface = columns(simd, each_lane!(lane => row_of(&manifolds[lane].surface)));
    let first = columns(simd, each_lane!(lane => row_of(&inputs.placements[links[lane].bodies[0] as usize])));
    let second = columns(simd, each_lane!(lane => row_of(&inputs.placements[links[lane].bodies[1] as usize])));
    let (second_axes, local_normal) = (WideRotation::at(&second, 3).matrix(), WideVector::at(&surface, 0));
    let (immovable, still) = (&[Lanes::ZERO; 2], &Velocity::default());
    let mut context = Context::<S, TWO> {
        step: inputs.step,
        frames: Frames {
            first: WideRotation::at(&first, 3).matrix(),
            second: second_axes,
            offset: WideVector::at(&first, 0) - WideVector::at(&second, 0),
            normal: second_axes.times(local_normal),
            local_normal,
        },
        mobility: [
            WideMobility::gather(
                simd,
                each_lane!(lane => rows.mobility.get(body_rows[lane] as usize).unwrap_or(immovable)),
            ),
            WideMobility::gather(
                simd,
                each_lane!(lane => {
                    if TWO { rows.mobility.get(body_rows[LANES + lane] as usize).unwrap_or(immovable) } else { immovable }
                }),
            ),
        ],
        velocity: Twists::read(simd, rows.velocity, body_rows),
        driver: if driven {
            Some(Twist::gather(
                simd,
                each_lane!(lane => {
                    let kinematic = links[lane].partner == BodyKind::Kinematic;
                    row_of(if kinematic { &inputs.velocities[links[lane].bodies[1] as usize] } else { still })
                }),
            ))
        } else {
            None
        },
        warm_start: Twists::borrow(simd, warm_start, index),
    };
    batch.inverse_mass = [context.mobility[0].inverse_mass.store(), context.mobility[1].inverse_mass.store()];

    let candidates = context.point_rows(batch, &manifolds, &surface);
    let friction = columns(simd, each_lane!(lane => row_of(&manifolds[lane].friction_force)));
    let strong = !has_flag(&surface, MaterialFlags::DISABLE_STRONG_FRICTION);
    let held = strong & friction[6].gt(Wide::splat(simd, 0.0));
    let mut anchors = Anchors::recall(&inputs.step.settings, &manifolds, &context.frames, &candidates, held);
    anchors.choose(&candidates);
    anchors.remember(&context.frames, loan, index);
    batch.shape.held = (strong & anchors.present[0]).bits() as u8;
    context.anchor_rows(batch, &anchors, &surface, [WideVector::at(&friction, 0), WideVector::at(&friction, 3)]);
    context.warm_start.give_back(warm_start, index);
}

#[inline(always)]
fn has_flag<S: Simd>(surface: &[Wide<S>; LANES], flag: MaterialFlags) -> Mask<S> {
    surface[7].has_bits(flag.bits().into())
}

impl<S: Simd, const TWO: bool> Context<'_, S, TWO> {
    /// Each body's r̂ for a direction at a point `arm` from the first body's origin.
    #[inline(always)]
    fn levers(&self, arm: WideVector<S>, along: WideVector<S>, levers: &mut Levers) {
        levers.0[0] = self.mobility[0].root.transposed_times(arm.cross(along)).store();
        if TWO {
            levers.0[1] = self.mobility[1].root.transposed_times((arm + self.frames.offset).cross(along)).store();
        }
    }

    /// The change in one row's speed that a unit impulse on another makes by turning the bodies.
    #[inline(always)]
    fn angular_response(simd: S, a: &Levers, b: &Levers) -> Wide<S> {
        let first = a.0[0].load(simd).dot(b.0[0].load(simd));
        if TWO { first + a.0[1].load(simd).dot(b.0[1].load(simd)) } else { first }
    }

    #[inline(always)]
    fn linear_response(&self, a: WideVector<S>, b: WideVector<S>) -> Wide<S> {
        a.scaled(self.mobility[0].inverse_mass + self.mobility[1].inverse_mass).dot(b)
    }

    /// A row's speed as the step begins. The part that a kinematic partner gives goes to `drive`.
    #[inline(always)]
    fn speed(&self, arm: WideVector<S>, along: WideVector<S>, levers: &Levers, drive: &mut Lanes) -> Wide<S> {
        let speed = along.dot(self.velocity.linear()) + self.velocity.angular(levers);
        let Some(driver) = self.driver else { return speed };
        let driven = -along.dot(driver.linear + driver.angular.cross(arm + self.frames.offset));
        *drive = driven.store();
        speed + driven
    }

    #[inline(always)]
    fn point_rows(
        &mut self,
        batch: &mut Batch,
        manifolds: &[&Manifold; LANES],
        surface: &[Wide<S>; LANES],
    ) -> Candidates<S> {
        let (normal, settings, count) = (self.frames.normal, &self.step.settings, usize::from(batch.shape.points));
        let (simd, zero, radius, restitution) = (normal.x.simd(), normal.x.constant(0.0), surface[3], surface[6]);
        let linear_response = self.linear_response(normal, normal);
        (batch.normal, batch.linear_response) = (normal.store(), linear_response.store());

        let forces = columns(simd, each_lane!(lane => row_of(&manifolds[lane].normal_load)));
        let rubs = !has_flag(surface, MaterialFlags::DISABLE_FRICTION) & surface[4].gt(zero);
        let (may_bounce, mut bounces) = (restitution.gt(zero).any(), false);
        let (mut arms, mut eligible) = ([WideVector::zero(simd); MOST_POINTS], [Mask::splat(simd, false); MOST_POINTS]);
        let (mut low, mut high, mut pushed) = (WideVector::zero(simd), WideVector::zero(simd), zero);
        let mut fields = [zero; LANES];
        for (number, row) in batch.points.iter_mut().enumerate().take(count) {
            // A row holds two points.
            if number % 2 == 0 {
                fields = columns(
                    simd,
                    each_lane!(lane => &bytemuck::cast_ref::<_, [Row; 2]>(&manifolds[lane].points)[number / 2]),
                );
            } else {
                fields = [fields[4], fields[5], fields[6], fields[7], zero, zero, zero, zero];
            }
            let (local, present) = (WideVector::at(&fields, 0), fields[3].gt(zero.constant(Point::LEAST_HEIGHT)));
            (low, high) = if number == 0 {
                (local, local)
            } else {
                (low.min(local).or_else(present, low), high.max(local).or_else(present, high))
            };
            let core = self.frames.first.times(local);
            let (arm, mut separation) =
                (core - normal * radius, present.keep(normal.dot(core + self.frames.offset) - fields[3]));
            arms[number] = arm;
            eligible[number] = present & rubs & separation.lt(zero.constant(settings.friction_offset_threshold));

            self.levers(arm, normal, &mut row.levers);
            let response = linear_response + Self::angular_response(simd, &row.levers, &row.levers);
            if may_bounce || self.driver.is_some() {
                let approach = -self.speed(arm, normal, &row.levers, &mut batch.extras.normal_drive[number]);
                let lively = present & restitution.gt(zero) & approach.gt(zero.constant(settings.bounce_threshold));
                batch.extras.rebound[number] = lively.keep(restitution * approach).store();
                // Lifting a bouncing point out of an overlap would add to its energy.
                separation = lively.select(separation.max(zero), separation);
                bounces |= lively.any();
            }
            let movable = present & response.gt(zero);
            let impulse = movable.keep(forces[number] * self.step.h);
            (row.mass, row.impulse, row.total) =
                (movable.keep(zero.constant(1.0) / response).store(), impulse.store(), Lanes::ZERO);
            (row.separation, row.start_separation) = (separation.store(), separation.store());
            self.warm_start.turn(&row.levers, impulse);
            pushed += impulse;
        }
        self.warm_start.shove(&batch.inverse_mass, normal * pushed);
        batch.shape.bounces = bounces.into();
        Candidates { arms, eligible, count, diagonal: (high - low).squared() }
    }

    #[inline(always)]
    fn anchor_rows(
        &mut self,
        batch: &mut Batch,
        anchors: &Anchors<S>,
        surface: &[Wide<S>; LANES],
        forces: [WideVector<S>; 2],
    ) {
        batch.shape.anchors = u8::from(anchors.present[0].any()) + u8::from(anchors.present[1].any());
        let [u, v] = self.frames.normal.tangents();
        let (simd, one) = (u.x.simd(), u.x.constant(1.0));
        batch.tangents = [u.store(), v.store()];
        let linear = [self.linear_response(u, u), self.linear_response(v, v), self.linear_response(u, v)];
        // Rules M15 and M16.
        let shared = anchors.present[1] & has_flag(surface, MaterialFlags::IMPROVED_PATCH_FRICTION);
        let share = shared.select(one.constant(0.5), one);
        let forces = [forces[0] + forces[1].kept(!anchors.present[1]), forces[1]];

        for (number, rows) in batch.anchors.iter_mut().enumerate().take(batch.shape.anchors.into()) {
            let (arm, drive) = (anchors.arms[number], &mut batch.extras.tangent_drive[number]);
            self.levers(arm, u, &mut rows.levers[0]);
            self.levers(arm, v, &mut rows.levers[1]);
            let [along_u, along_v] = &rows.levers;
            let uu = linear[0] + Self::angular_response(simd, along_u, along_u);
            let vv = linear[1] + Self::angular_response(simd, along_v, along_v);
            let uv = linear[2] + Self::angular_response(simd, along_u, along_v);
            // The greater eigenvalue of the response never overshoots, and favours no direction.
            let (mean, half_difference) = ((uu + vv) * 0.5, (uu - vv) * 0.5);
            let response = mean + (half_difference * half_difference + uv * uv).sqrt();
            let movable = anchors.present[number] & response.gt(one.constant(0.0));
            rows.mass = movable.keep(one / response).store();

            let speeds = [self.speed(arm, u, along_u, &mut drive[0]), self.speed(arm, v, along_v, &mut drive[1])];
            let sliding =
                (speeds[0] * speeds[0] + speeds[1] * speeds[1]).gt(one.constant(SLIDING_SPEED * SLIDING_SPEED));
            rows.grip = (sliding.select(surface[5], surface[4]) * share).store();

            let impulse = (forces[number] * one.constant(self.step.h)).kept(movable);
            let (impulses, error) = ([u.dot(impulse), v.dot(impulse)], anchors.errors[number]);
            rows.bias =
                [(u.dot(error) * self.step.friction.rate).store(), (v.dot(error) * self.step.friction.rate).store()];
            (rows.impulse, rows.total) = ([impulses[0].store(), impulses[1].store()], [Lanes::ZERO; 2]);
            self.warm_start.turn(along_u, impulses[0]);
            self.warm_start.turn(along_v, impulses[1]);
            self.warm_start.shove(&batch.inverse_mass, u * impulses[0] + v * impulses[1]);
        }
    }
}
