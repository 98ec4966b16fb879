//! Eight joints, from the start of a step to its end.
//!
//! A locked row Jⱼ is kept as oⱼ = Jⱼ − Σ cⱼᵢ oᵢ, over the earlier rows (Gram and Schmidt, in the metric of the masses).
//! Impulses λ on the Jⱼ are the same as μᵢ = λᵢ + Σ cⱼᵢ λⱼ on the oᵢ. It is λ that lasts as the rows change.

use bytemuck::Zeroable;
use carom_math::Real;
use carom_simd::{
    LANES, Lanes, Simd, VectorLanes, Wide, WideMatrix, WideRotation, WideVector, columns, each_lane, prefetch_bytes,
    row_of, row_of_mut, rows_to_keep,
};

use super::data::{Fitted, Joint};
use super::fittings::FittingLanes;
use super::layout::{Ends, Layout};
use super::rows::{Pair, Row, RowLanes};
use super::{CONE, LINEAR_AXES, LOCKABLE};
use crate::body::{Twist, WideMobility};
use crate::settings::Step;
use crate::sharing::Loan;

/// The most that moving the rows may change a warm start's turn in one substep, in radians.
const HARDEST_KICK: Real = 0.25;

/// One body of each joint, as the step began.
#[derive(Clone, Copy, Debug, Zeroable)]
struct Side {
    root: [VectorLanes; 3],
    arm: VectorLanes,
    rotation: (VectorLanes, Lanes),
    /// The linear and angular velocity of a kinematic body.
    own_motion: [VectorLanes; 2],
}

/// Joints with up to `N` locked axes and up to `M` fitted ones.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Batch<const N: usize, const M: usize> {
    /// One bit for each axis that some lane has fitted.
    fitted: u8,
    has_kinematic: bool,
    inverse_mass: [VectorLanes; 2],
    impulses: [Lanes; N],
    locks: [RowLanes; N],
    /// cⱼᵢ.
    mixing: [[Lanes; N]; N],
    offset: VectorLanes,
    /// Of the force and the torque, in the step so far.
    totals: [VectorLanes; 2],
    sides: [Side; 2],
    flags: Lanes,
    winding: [Lanes; 2],
    fittings: [FittingLanes; M],
}

impl<const N: usize, const M: usize> Batch<N, M> {
    /// Whether its joints may do more than hold two points together.
    const TURNS: bool = N == LOCKABLE;

    #[inline(always)]
    pub(super) fn prepare<S: Simd>(
        &mut self,
        step: &Step,
        joints: &[&Joint; LANES],
        ends: &Ends<S>,
        mobility: &[WideMobility<S>; 2],
        own_motion: Option<[Twist<S>; 2]>,
        warm_start: &mut Pair<S>,
    ) {
        let simd = ends.flags.simd();
        (self.offset, self.flags, self.has_kinematic) = (ends.offset.store(), ends.flags.store(), own_motion.is_some());
        for (number, side) in self.sides.iter_mut().enumerate() {
            let ([a, b, c], rotation) = (mobility[number].root.0, ends.rotations[number]);
            (side.root, side.arm) = ([a.store(), b.store(), c.store()], ends.arms[number].store());
            self.inverse_mass[number] = mobility[number].inverse_mass.store();
            if Self::TURNS {
                side.rotation = (rotation.vector.store(), rotation.scalar.store());
            }
            if let Some(motion) = own_motion {
                side.own_motion = [motion[number].linear.store(), motion[number].angular.store()];
            }
        }
        (self.fitted, self.totals) = (0, [VectorLanes::default(); 2]);
        for (axis, fitting) in self.fittings.iter_mut().enumerate() {
            let fitted = each_lane!(lane => joints[lane].fittings.as_ref().map_or(&Fitted::ABSENT, |all| &all[axis]));
            if fitted.iter().any(|fitted| fitted.bounds.present > 0.0) {
                self.fitted |= 1 << axis;
                fitting.prepare(simd, step, fitted);
            }
        }
        let memory = columns(simd, each_lane!(lane => row_of(&joints[lane].memory)));
        self.winding = [memory[LOCKABLE].store(), memory[LOCKABLE + 1].store()];
        let mut impulses = [memory[0]; N];
        for axis in 0..N {
            impulses[axis] = memory[axis] * step.h;
        }
        self.make_rows(ends, impulses);
        self.applied(simd).apply(&self.inverse_mass, warm_start);
    }

    /// Asks the cache for what a push reads.
    #[inline(always)]
    pub(super) fn prefetch_rows(&self) {
        prefetch_bytes(bytemuck::bytes_of(&self.inverse_mass));
        prefetch_bytes(bytemuck::bytes_of(&self.impulses));
        self.locks.iter().for_each(RowLanes::prefetch);
    }

    /// Likewise for the rest of what a relaxing pass reads.
    #[inline(always)]
    pub(super) fn prefetch_ends(&self) {
        prefetch_bytes(bytemuck::bytes_of(&self.mixing));
        prefetch_bytes(bytemuck::bytes_of(&self.offset));
        prefetch_bytes(bytemuck::bytes_of(&self.totals));
        for side in &self.sides {
            prefetch_bytes(bytemuck::bytes_of(&side.root));
            prefetch_bytes(bytemuck::bytes_of(&side.arm));
        }
    }

    /// Solves the rows, and closes gaps if it is `pushing`. Returns the sum of the rows that it applied.
    #[inline(always)]
    pub(super) fn solve<S: Simd>(&mut self, step: &Step, pushing: bool, velocity: &mut Pair<S>) -> Row<S> {
        let simd = velocity.first.linear.x.simd();
        let mut added = Row::zero(simd);
        for (lanes, impulse) in self.locks.iter().zip(&mut self.impulses) {
            let (row, before, mass) = (lanes.load(simd, Self::TURNS), impulse.load(simd), lanes.mass.load(simd));
            let after = match pushing {
                true => {
                    (before - mass * (row.speed(velocity) + lanes.position.load(simd) * step.joint.rate))
                        * step.joint.share
                }
                false => before - mass * row.speed(velocity),
            };
            added.add(&row, after - before);
            *impulse = after.store();
        }
        added.apply(&self.inverse_mass, velocity);
        for (axis, fitting) in self.fittings.iter_mut().enumerate() {
            if self.fitted >> axis & 1 != 0 {
                let (row, mut own) = (fitting.row.load(simd, true), Row::zero(simd));
                let change = fitting.solve(step, pushing, row.speed(velocity));
                own.add(&row, change);
                own.apply(&self.inverse_mass, velocity);
                added.add(&row, change);
            }
        }
        added
    }

    /// Follows the bodies to where they have got to, and takes out the speed that closed the gaps.
    #[inline(always)]
    pub(super) fn relax<S: Simd>(
        &mut self,
        step: &Step,
        elapsed: Real,
        travel: &Pair<S>,
        velocity: &mut Pair<S>,
        carried: &mut Pair<S>,
    ) {
        let simd = travel.first.linear.x.simd();
        let (pushed, one) = (self.applied(simd), Wide::splat(simd, 1.0));
        self.make_rows(&self.ends_after(elapsed, travel), self.plain_impulses(simd));
        // The next warm start is to lie along the new rows, where what has been applied so far lies along the old.
        let mut stale = pushed;
        stale.add(&self.applied(simd), -one);
        stale.apply(&self.inverse_mass, carried);
        let relaxed = self.solve(step, false, velocity);
        self.totals[0] = (self.totals[0].load(simd) + (pushed.force + relaxed.force)).store();
        if Self::TURNS {
            self.totals[1] = (self.totals[1].load(simd) + (pushed.torque + relaxed.torque)).store();
        }
        self.shed_unstable_load(step, &stale, carried);
    }

    /// A load acts on the bodies' turning like a spring, and one that is too stiff for the substep feeds on its own
    /// warm start. That shows as a hard kick when the rows move, and such a joint carries less of its load over.
    #[inline(always)]
    fn shed_unstable_load<S: Simd>(&mut self, step: &Step, stale: &Row<S>, carried: &mut Pair<S>) {
        let simd = stale.drive.simd();
        let kicks = [self.root(simd, 0).times(stale.levers[0]), self.root(simd, 1).times(stale.levers[1])];
        let kick = (kicks[0].squared() + kicks[1].squared()) * (step.h * step.h / (HARDEST_KICK * HARDEST_KICK));
        let (one, unstable) = (kick.constant(1.0), kick.gt(kick.constant(1.0)));
        if !unstable.any() {
            return;
        }
        let (kept, mut shed) = (unstable.select(one / kick, one), Row::zero(simd));
        shed.add(&self.applied(simd), one - kept);
        shed.apply(&self.inverse_mass, carried);
        for impulse in &mut self.impulses {
            *impulse = (impulse.load(simd) * kept).store();
        }
        for (axis, fitting) in self.fittings.iter_mut().enumerate() {
            if self.fitted >> axis & 1 != 0 {
                fitting.scale_impulses(kept);
            }
        }
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&self, simd: S, step: &Step, joints: &mut Loan<'_, Joint, LANES>, index: usize) {
        let (zero, per_second) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1.0 / step.duration));
        let mut memory = [zero; LANES];
        for (axis, impulse) in self.plain_impulses(simd).into_iter().enumerate() {
            memory[axis] = impulse * step.inverse_h;
        }
        (memory[LOCKABLE], memory[LOCKABLE + 1]) = (self.winding[0].load(simd), self.winding[1].load(simd));
        let wrench =
            Twist { linear: self.totals[0].load(simd) * per_second, angular: self.totals[1].load(simd) * per_second };
        let (memory, wrench) = (rows_to_keep(simd, memory), wrench.rows_with(zero, zero));
        each_lane!(lane => if let Some(joint) = joints.get_mut(index, lane) {
            *row_of_mut(&mut joint.memory) = memory[lane].store().0;
            *row_of_mut(&mut joint.wrench) = wrench[lane].store().0;
        });
        for (axis, fitting) in self.fittings.iter().enumerate() {
            if self.fitted >> axis & 1 != 0 {
                let efforts = rows_to_keep(simd, fitting.efforts(simd, step));
                each_lane!(lane => if let Some(all) = joints.get_mut(index, lane).and_then(|joint| joint.fittings.as_mut()) {
                    *row_of_mut(&mut all[axis].efforts) = efforts[lane].store().0;
                });
            }
        }
    }

    /// The sum of the rows, each times its impulse.
    #[inline(always)]
    fn applied<S: Simd>(&self, simd: S) -> Row<S> {
        let mut sum = Row::zero(simd);
        for (row, impulse) in self.locks.iter().zip(&self.impulses) {
            sum.add(&row.load(simd, Self::TURNS), impulse.load(simd));
        }
        for (axis, fitting) in self.fittings.iter().enumerate() {
            if self.fitted >> axis & 1 != 0 {
                sum.add(&fitting.row.load(simd, true), fitting.impulse(simd));
            }
        }
        sum
    }

    /// λ, from μ.
    #[inline(always)]
    fn plain_impulses<S: Simd>(&self, simd: S) -> [Wide<S>; N] {
        let mut plain = [Wide::splat(simd, 0.0); N];
        for axis in (0..N).rev() {
            plain[axis] = self.impulses[axis].load(simd);
            for later in axis + 1..N {
                let mixed = self.mixing[later][axis].load(simd) * plain[later];
                plain[axis] -= mixed;
            }
        }
        plain
    }

    #[inline(always)]
    fn root<S: Simd>(&self, simd: S, side: usize) -> WideMatrix<S> {
        let [a, b, c] = &self.sides[side].root;
        WideMatrix([a.load(simd), b.load(simd), c.load(simd)])
    }

    #[inline(always)]
    fn ends_after<S: Simd>(&self, elapsed: Real, travel: &Pair<S>) -> Ends<S> {
        let simd = travel.first.linear.x.simd();
        let (nothing, elapsed) = (WideVector::zero(simd), Wide::splat(simd, elapsed));
        let (mut arms, mut shifts) = ([nothing; 2], [travel.first.linear, travel.second.linear]);
        let mut rotations = [WideRotation { vector: nothing, scalar: nothing.x }; 2];
        for (number, turned) in [travel.first.angular, travel.second.angular].into_iter().enumerate() {
            let (side, mut turn) = (&self.sides[number], self.root(simd, number).times(turned));
            if self.has_kinematic {
                shifts[number] += side.own_motion[0].load(simd) * elapsed;
                turn += side.own_motion[1].load(simd) * elapsed;
            }
            let turn = WideRotation::about(turn);
            arms[number] = turn.rotate(side.arm.load(simd));
            if Self::TURNS {
                rotations[number] =
                    turn.after(WideRotation { vector: side.rotation.0.load(simd), scalar: side.rotation.1.load(simd) });
            }
        }
        Ends { offset: self.offset.load(simd) + (shifts[0] - shifts[1]), arms, rotations, flags: self.flags.load(simd) }
    }

    #[inline(always)]
    fn plain_row<S: Simd>(&self, layout: &Layout<S>, axis: usize) -> Row<S> {
        let (along, simd) = (layout.directions[axis], layout.positions[axis].simd());
        let (mut row, mut moments) = (Row::zero(simd), [along; 2]);
        if axis < LINEAR_AXES {
            (row.force, moments) = (along, [layout.arms[0].cross(along), layout.arms[1].cross(along)]);
        } else {
            row.torque = along;
        }
        for (side, moment) in moments.into_iter().enumerate() {
            let root = self.root(simd, side);
            row.levers[side] =
                if Self::TURNS { root.transposed_times(moment) } else { lever_along(&root, layout.arms[side], axis) };
        }
        if self.has_kinematic {
            let [first, second] = [&self.sides[0].own_motion, &self.sides[1].own_motion];
            let turning = moments[0].dot(first[1].load(simd)) - moments[1].dot(second[1].load(simd));
            row.drive = row.force.dot(first[0].load(simd) - second[0].load(simd)) + turning;
        }
        row
    }

    #[inline(always)]
    fn make_rows<S: Simd>(&mut self, ends: &Ends<S>, plain_impulses: [Wide<S>; N]) {
        let (simd, zero) = (ends.flags.simd(), ends.flags.constant(0.0));
        let mut layout = Layout::new::<N>(ends, [self.winding[0].load(simd), self.winding[1].load(simd)]);
        if Self::TURNS {
            self.winding = [layout.winding[0].store(), layout.winding[1].store()];
        }
        let inverse_mass = self.inverse_mass[0].load(simd) + self.inverse_mass[1].load(simd);
        let mut impulses = plain_impulses;
        for (axis, &plain_impulse) in plain_impulses.iter().enumerate() {
            let (mut row, mut position) = (self.plain_row(&layout, axis), layout.positions[axis]);
            if Self::TURNS {
                row = row.kept(ends.flags.has_bits(1 << axis));
            }

            let raw_response = row.response(&row, inverse_mass);
            for (earlier, impulse) in impulses.iter_mut().enumerate().take(axis) {
                let (lanes, other) = (&self.locks[earlier], self.locks[earlier].load(simd, Self::TURNS));
                let mixing = row.response(&other, inverse_mass) * lanes.mass.load(simd);
                row.add(&other, -mixing);
                position -= lanes.position.load(simd) * mixing;
                *impulse += mixing * plain_impulse;
                self.mixing[axis][earlier] = mixing.store();
            }
            self.locks[axis].set(&row, Self::TURNS, position, row.mass(raw_response, inverse_mass));
        }
        for ((kept, lanes), &impulse) in self.impulses.iter_mut().zip(&self.locks).zip(&impulses) {
            *kept = lanes.mass.load(simd).gt(zero).keep(impulse).store();
        }

        for axis in 0..M {
            if self.fitted >> axis & 1 == 0 {
                continue;
            }
            if axis == CONE {
                let [y, z] = &self.fittings[axis].inverse_cone;
                layout.add_cone([y.load(simd), z.load(simd)]);
            }
            let mut row = self.plain_row(&layout, axis).kept(self.fittings[axis].is_present(simd));
            let raw_response = row.response(&row, inverse_mass);
            for lanes in &self.locks {
                let other = lanes.load(simd, true);
                row.add(&other, -(row.response(&other, inverse_mass) * lanes.mass.load(simd)));
            }
            self.fittings[axis].row.set(&row, true, layout.positions[axis], row.mass(raw_response, inverse_mass));
        }
    }
}

/// Lᵀ (arm × a world axis): the same bits as the general form gives, without its terms that are zero.
#[inline(always)]
fn lever_along<S: Simd>(root: &WideMatrix<S>, arm: WideVector<S>, axis: usize) -> WideVector<S> {
    let [x, y, z] = root.rows();
    match axis {
        0 => y * arm.z - z * arm.y,
        1 => z * arm.x - x * arm.z,
        _ => x * arm.y - y * arm.x,
    }
}
