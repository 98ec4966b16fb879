//! The coordinates of a batch of joints along their axes, and the direction of each axis.
//!
//! The rotation from the second frame to the first is a twist about x and then a swing about an axis in the yz plane.
//! The swing's two positions are the parts of its rotation vector, which is well behaved until the swing nears half a
//! turn.

use std::f32::consts::{PI, TAU};

use carom_core::{Placement, Velocity};
use carom_math::{Real, Vec3, max, min};
use carom_simd::{
    Isa, LANES, LaneArray, Simd, VectorLanes, Wide, WidePlacement, WideRotation, WideVector, baseline, columns,
    each_lane, row_of,
};

use super::data::{COUNTS_TURNS, Joint, PINNED, RADIAL};
use super::{AXES, CONE, LINEAR_AXES, LOCKABLE, TWIST};
use crate::tuning::{MIN_JOINT_DISTANCE, MIN_SWING_COSINE, REWIND_MARGIN, SMALL_SWING};

/// The frames of a batch of joints in the world.
#[derive(Clone, Copy)]
pub(super) struct JointFrames<S: Isa> {
    /// From the second body's origin to the first's.
    pub(super) offset: WideVector<S>,
    /// From each body's origin to its frame's.
    pub(super) arms: [WideVector<S>; 2],
    pub(super) rotations: [WideRotation<S>; 2],
    pub(super) flags: Wide<S>,
}

impl<S: Isa> JointFrames<S> {
    #[inline(always)]
    pub(super) fn gather(simd: S, joints: &S::Each<&Joint>, placements: &[Placement]) -> Self {
        let first = WidePlacement::gather(simd, each_lane!(S, lane => &placements[joints[lane].bodies[0] as usize]));
        let second = WidePlacement::gather(simd, each_lane!(S, lane => &placements[joints[lane].bodies[1] as usize]));
        let near = WidePlacement::gather(simd, each_lane!(S, lane => &joints[lane].frames[0]));
        let far = WidePlacement::gather(simd, each_lane!(S, lane => &joints[lane].frames[1]));
        let mut frames = Self {
            offset: first.offset_from(&second),
            arms: [first.rotation.rotate(near.position), second.rotation.rotate(far.position)],
            rotations: [first.rotation.after(near.rotation), second.rotation.after(far.rotation)],
            flags: Wide::from_array(simd, &each_lane!(S, lane => Real::from_bits(joints[lane].flags))),
        };
        if joints.as_ref().iter().any(|joint| joint.far_end.is_some()) {
            let mut lanes = [frames.offset.store(), frames.arms[0].store(), frames.arms[1].store()];
            shorten_far_arms(joints.as_ref(), placements, &mut lanes);
            (frames.offset, frames.arms) = (lanes[0].load(simd), [lanes[1].load(simd), lanes[2].load(simd)]);
        }
        frames
    }

    #[inline(always)]
    pub(super) fn stored_winding(&self, joints: &S::Each<&Joint>) -> [Wide<S>; 2] {
        let warm_start = columns(self.flags.simd(), each_lane!(S, lane => row_of(&joints[lane].warm_start)));
        [warm_start[LOCKABLE], warm_start[LOCKABLE + 1]]
    }
}

/// A static body does not turn, so its origin may as well be at the joint. A long arm and an offset that nearly cancels it would
/// lose the gap in their rounding.
#[inline(never)]
fn shorten_far_arms<L: LaneArray>(
    joints: &[&Joint],
    placements: &[Placement],
    [offset, arms @ ..]: &mut [VectorLanes<L>; 3],
) {
    for (lane, joint) in joints.iter().enumerate() {
        let Some(end) = joint.far_end.map(usize::from) else { continue };
        let mut ends = joint.bodies.map(|body| placements[body as usize]);
        ends[end] = ends[end].then_precise(&joint.frames[end]);
        offset.set(lane, ends[0].offset_from(&ends[1]));
        arms[end].set(lane, Vec3::zeros());
    }
}

pub(super) struct JointCoordinates<S: Isa> {
    /// From each body's origin to where the linear axes act.
    pub(super) arms: [WideVector<S>; 2],
    /// A position's rate is the dot product of this with the relative velocity, linear or angular.
    pub(super) directions: [WideVector<S>; AXES],
    pub(super) positions: [Wide<S>; AXES],
    pub(super) winding: [Wide<S>; 2],
}

impl<S: Isa> JointCoordinates<S> {
    /// Works out the first `N` axes: 3, if every joint is pinned, or 6.
    #[inline(always)]
    pub(super) fn new<const N: usize>(frames: &JointFrames<S>, winding: [Wide<S>; 2]) -> Self {
        let (simd, zero) = (frames.flags.simd(), frames.flags.constant(0.0));
        let gap = frames.offset + (frames.arms[0] - frames.arms[1]);
        let mut coordinates =
            Self { arms: frames.arms, directions: [WideVector::zero(simd); AXES], positions: [zero; AXES], winding };
        // A pinned joint's load keeps its direction in the world better than in a body.
        for axis in 0..LINEAR_AXES {
            coordinates.directions[axis] = WideVector::splat(simd, Vec3::ith(axis, 1.0));
        }
        (coordinates.positions[0], coordinates.positions[1], coordinates.positions[2]) = (gap.x, gap.y, gap.z);
        if N == LOCKABLE {
            let axes = frames.rotations[1].matrix().0;
            coordinates.slide(frames, gap, &axes);
            coordinates.turn(frames, &axes);
        }
        coordinates
    }

    #[inline(always)]
    fn slide(&mut self, frames: &JointFrames<S>, gap: WideVector<S>, axes: &[WideVector<S>; 3]) {
        let (pinned, radial) = (frames.flags.has_bits(PINNED), frames.flags.has_bits(RADIAL));
        for (axis, &along) in axes.iter().enumerate() {
            self.directions[axis] = self.directions[axis].where_else(pinned, along);
            self.positions[axis] = pinned.select(self.positions[axis], along.dot(gap));
        }
        // Axes that turn with the second body push on it where the first's anchor is.
        self.arms[1] += gap.kept(!pinned);
        if radial.any() {
            let distance = gap.squared().sqrt();
            let apart = radial & distance.gt(distance.constant(MIN_JOINT_DISTANCE));
            self.directions[0] = (gap * distance.inverse_or_zero()).where_else(apart, self.directions[0]);
            self.positions[0] = radial.select(distance, self.positions[0]);
        }
    }

    /// With s the swing's rotation vector, θ its length and g = x × s, the rate of s along y or z is that of the
    /// relative angular velocity along y + g_y (x + κ g), where κ = (θ cot θ − 1) / θ². The twist's is along
    /// x − tan(θ/2) g / θ.
    #[inline(always)]
    fn turn(&mut self, frames: &JointFrames<S>, &[x, y, z]: &[WideVector<S>; 3]) {
        let WideRotation { vector, scalar } = frames.rotations[1].inverse().after(frames.rotations[0]);
        let (zero, one) = (scalar.constant(0.0), scalar.constant(1.0));
        let (cosine, flip) = ((scalar * scalar + vector.x * vector.x).sqrt(), scalar.lt(zero).select(-one, one));
        let to_twist = flip * cosine.inverse_or_zero();
        let (twist_cosine, twist_sine) = (cosine.gt(zero).select(scalar * to_twist, one), vector.x * to_twist);
        let cosine = cosine.max(one.constant(MIN_SWING_COSINE));
        let swing_y = (vector.y * twist_cosine - vector.z * twist_sine) * flip;
        let swing_z = (vector.z * twist_cosine + vector.y * twist_sine) * flip;

        // The tangent of a quarter of an angle is within ±1, where the series holds.
        let quarter = twist_sine / (twist_cosine + 1.0);
        let twist = quarter * arctangent_ratio(quarter * quarter) * 4.0;
        let (change, counts_turns) = (twist - self.winding[0], frames.flags.has_bits(COUNTS_TURNS));
        let passed = change.lt(one.constant(-PI)).keep(one) - change.gt(one.constant(PI)).keep(one);
        self.winding = [counts_turns.keep(twist), counts_turns.keep(self.winding[1] + passed)];
        self.positions[TWIST] = twist + self.winding[1] * TAU;

        let (sine_squared, to_quarter) = (swing_y * swing_y + swing_z * swing_z, one / (cosine + 1.0));
        let stretch = arctangent_ratio(sine_squared * to_quarter * to_quarter) * to_quarter * 4.0;
        let (about_y, about_z, squared) = (swing_y * stretch, swing_z * stretch, sine_squared * stretch * stretch);
        let slope = stretch * (cosine * cosine - sine_squared) / (cosine + cosine);
        let bend = squared.gt(one.constant(SMALL_SWING)).select((slope - 1.0) / squared, one.constant(-1.0 / 3.0));
        let lean = x + (z * about_y - y * about_z) * bend;
        self.directions[TWIST] = x - (z * swing_y - y * swing_z) * (one / cosine);
        (self.directions[TWIST + 1], self.directions[TWIST + 2]) = (y - lean * about_z, z + lean * about_y);
        (self.positions[TWIST + 1], self.positions[TWIST + 2]) = (about_y, about_z);
    }

    /// Works out the last axis, for cones with these inverse half angles. The swing is inside while ρ = |s / half
    /// angle| is below 1, and (ρ − 1) / |∇ρ| is about the angle by which it is outside.
    #[inline(always)]
    pub(super) fn add_cone(&mut self, [to_y, to_z]: [Wide<S>; 2]) {
        let (y, z) = (self.positions[TWIST + 1] * to_y, self.positions[TWIST + 2] * to_z);
        let (radius, (out_y, out_z)) = ((y * y + z * z).sqrt(), (y * to_y, z * to_z));
        let to_unit = (out_y * out_y + out_z * out_z).sqrt().inverse_or_zero();
        self.directions[CONE] =
            self.directions[TWIST + 1] * (out_y * to_unit) + self.directions[TWIST + 2] * (out_z * to_unit);
        self.positions[CONE] = (radius - 1.0) * radius * to_unit;
    }
}

impl Joint {
    fn coordinates<S: Simd>(&self, simd: S, placements: &[Placement]) -> JointCoordinates<S> {
        let mut frames = JointFrames::gather(simd, &[self; LANES], placements);
        // A pinned joint's linear rows lie along the world's axes, but it is read along its own.
        frames.flags = frames.flags.constant(Real::from_bits(self.flags & !PINNED));
        JointCoordinates::new::<LOCKABLE>(&frames, frames.stored_winding(&[self; LANES]))
    }

    /// After a teleport, counts a turn more or less if that brings the twist nearer to its limits: a pose does not say
    /// which way round it was reached. Returns how far the joint is then from holding, in metres and in radians.
    pub(crate) fn rewind(&mut self, placements: &[Placement]) -> [Real; 2] {
        let mut coordinates = self.coordinates(baseline(), placements);
        let any = coordinates.positions[0];
        coordinates.add_cone(
            self.axes.as_ref().map_or([0.0; 2], |all| all[CONE].bounds.inverse_cone).map(|part| any.constant(part)),
        );
        let mut gaps = [0.0; 2];
        for (axis, position) in coordinates.positions.iter().map(|position| position.store()[0]).enumerate() {
            let bounds = self.axes.as_ref().map(|all| all[axis].bounds).filter(|bounds| bounds.present > 0.0);
            let is_locked = axis < LOCKABLE && self.flags >> axis & 1 != 0;
            let Some([low, high]) = is_locked.then_some([0.0; 2]).or(bounds.map(|bounds| bounds.limits)) else {
                continue;
            };
            let beyond = |position: Real| position - max(min(position, high), low);
            let (mut gap, turn) = (beyond(position).abs(), -beyond(position).signum());
            if axis == TWIST
                && self.flags & COUNTS_TURNS != 0
                && beyond(position + turn * TAU).abs() + REWIND_MARGIN < gap
            {
                self.warm_start.winding[1] += turn;
                gap = beyond(position + turn * TAU).abs();
            }
            let worst = &mut gaps[usize::from(axis >= LINEAR_AXES)];
            *worst = max(gap, *worst);
        }
        gaps
    }

    /// The position and the velocity along one axis.
    pub fn measure(&self, axis: usize, placements: &[Placement], velocities: &[Velocity]) -> [Real; 2] {
        let coordinates = self.coordinates(baseline(), placements);
        let (along, [first, second]) =
            (coordinates.directions[axis].store().get(0), self.bodies.map(|body| velocities[body as usize]));
        let [near, far] = coordinates.arms.map(|arm| arm.store().get(0));
        let sliding = first.linear + first.angular.cross(&near) - second.linear - second.angular.cross(&far);
        [
            coordinates.positions[axis].store()[0],
            along.dot(&if axis < LINEAR_AXES { sliding } else { first.angular - second.angular }),
        ]
    }
}

/// atan(t) / t, from t² of at most 1, to within 2 × 10⁻⁸ (Abramowitz and Stegun, 4.4.49).
#[inline(always)]
fn arctangent_ratio<S: Isa>(squared: Wide<S>) -> Wide<S> {
    const SERIES: [Real; 8] =
        [-0.016_165_737, 0.042_909_615, -0.075_289_64, 0.106_562_64, -0.142_089, 0.199_935_51, -0.333_331_47, 1.0];
    let mut sum = squared.constant(0.002_866_225_7);
    for coefficient in SERIES {
        sum = sum * squared + coefficient;
    }
    sum
}
