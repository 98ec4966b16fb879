//! From the caller's bodies to rows.

use carom_core::NONE;
use carom_simd::{
    LANES, Mask, Simd, Wide, WideMatrix, WidePlacement, WideVector, columns, dispatch, each_lane, row_of,
};

use super::{FreeMotion, InverseMass, Pack, SpatialVector, WideAllowance, WideInverseMass, gyroscopic};
use crate::inputs::Inputs;
use crate::mass::LockedAxes;
use crate::step::Step;
use crate::tuning::MAX_SPEED;

/// What the caller knows of eight bodies, as columns.
pub(super) struct BodyInputs<S: Simd> {
    pub(super) placement: WidePlacement<S>,
    inverse_mass: WideVector<S>,
    pub(super) inverse_sqrt_moments: WideVector<S>,
    gravity_scale: Wide<S>,
    locks: Wide<S>,
    pub(super) precession: WideVector<S>,
    damping: [Wide<S>; 2],
    pub(super) reach: Wide<S>,
}

/// The indices of a pack. Spare lanes repeat the first body, so that they stay finite; nothing reads their results.
#[inline(always)]
pub(super) fn indices(pack: &[u32; LANES]) -> [usize; LANES] {
    each_lane!(lane => if pack[lane] == NONE { pack[0] } else { pack[lane] } as usize)
}

impl<S: Simd> BodyInputs<S> {
    #[inline(always)]
    pub(super) fn gather(simd: S, inputs: &Inputs<'_>, bodies: &[usize; LANES]) -> Self {
        let placement = WidePlacement::gather(simd, each_lane!(lane => &inputs.placements[bodies[lane]]));
        let masses = each_lane!(lane => &inputs.masses[bodies[lane]]);
        let inertia = columns(simd, each_lane!(lane => row_of(&masses[lane].inertia)));
        let motion = columns(simd, each_lane!(lane => row_of(&masses[lane].motion)));
        Self {
            placement,
            inverse_mass: WideVector::at(&inertia, 0),
            inverse_sqrt_moments: WideVector::at(&inertia, 3),
            gravity_scale: inertia[6],
            locks: inertia[7],
            precession: WideVector::at(&motion, 0),
            damping: [motion[3], motion[4]],
            reach: motion[5],
        }
    }

    #[inline(always)]
    pub(super) fn is_locked(&self, axes: LockedAxes) -> Mask<S> {
        self.locks.has_bits(axes.bits().into())
    }

    /// The fractions of the linear and the angular velocity that damping leaves after a substep.
    #[inline(always)]
    pub(super) fn damping_factors(&self, step: &Step) -> [Wide<S>; 2] {
        let one = self.reach.constant(1.0);
        [one / (self.damping[0] * step.h + 1.0), one / (self.damping[1] * step.h + 1.0)]
    }

    #[inline(always)]
    fn free_part(&self, linear: WideVector<S>) -> WideVector<S> {
        WideVector::new(
            (!self.is_locked(LockedAxes::LINEAR_X)).keep(linear.x),
            (!self.is_locked(LockedAxes::LINEAR_Y)).keep(linear.y),
            (!self.is_locked(LockedAxes::LINEAR_Z)).keep(linear.z),
        )
    }

    /// L and ŵ for bodies that may turn about some world axes only.
    ///
    /// The world inertia, with the rows and columns of locked axes made those of the identity, is C Cᵀ by Cholesky's
    /// method. Then ŵ = Cᵀ ω, and L is the inverse of Cᵀ with the locked axes left out.
    #[inline(always)]
    fn locked_sqrt_inverse_inertia(
        &self,
        axes: &WideMatrix<S>,
        sqrt_moments: WideVector<S>,
        spin: WideVector<S>,
    ) -> (WideMatrix<S>, WideVector<S>) {
        let [a, b, c] = axes.0;
        let free_x = !self.is_locked(LockedAxes::ANGULAR_X);
        let (free_y, free_z) = (!self.is_locked(LockedAxes::ANGULAR_Y), !self.is_locked(LockedAxes::ANGULAR_Z));
        // The inertia's entries are the dot products of these rows. Orthogonalising them gives C without cancelling.
        let x = WideVector::new(a.x, b.x, c.x).scaled(sqrt_moments).kept(free_x);
        let y = WideVector::new(a.y, b.y, c.y).scaled(sqrt_moments).kept(free_y);
        let z = WideVector::new(a.z, b.z, c.z).scaled(sqrt_moments).kept(free_z);
        let xx = x.squared().sqrt();
        let over_xx = xx.inverse_or_zero();
        let (yx, zx) = (y.dot(x) * over_xx, z.dot(x) * over_xx);
        let (y, z) = (y - x * (yx * over_xx), z - x * (zx * over_xx));
        let yy = y.squared().sqrt();
        let over_yy = yy.inverse_or_zero();
        let zy = z.dot(y) * over_yy;
        let zz = (z - y * (zy * over_yy)).squared().sqrt();
        let over_zz = zz.inverse_or_zero();

        let zero = xx.constant(0.0);
        let first = WideVector::new(over_xx, zero, zero);
        let second = (WideVector::new(zero, xx.constant(1.0), zero) - first * yx) * over_yy;
        let third = (WideVector::new(zero, zero, xx.constant(1.0)) - first * zx - second * zy) * over_zz;
        let scaled = WideVector::new(xx * spin.x + yx * spin.y + zx * spin.z, yy * spin.y + zy * spin.z, zz * spin.z);
        (WideMatrix([first, second, third]), scaled)
    }
}

pub(crate) fn load(
    inputs: &Inputs<'_>,
    bodies: &[[u32; LANES]],
    velocity: &mut [Pack],
    free_motion: &mut [FreeMotion],
    inverse_masses: &mut [[InverseMass; LANES]],
) {
    dispatch!(inputs.step.settings.simd, simd => {
        for (index, pack) in bodies.iter().enumerate() {
            let (free_motion, inverse_masses) = (&mut free_motion[index], &mut inverse_masses[index]);
            load_pack(simd, inputs, &indices(pack), &mut velocity[index], free_motion, inverse_masses);
        }
    });
}

#[inline(always)]
fn load_pack<S: Simd>(
    simd: S,
    inputs: &Inputs<'_>,
    bodies: &[usize; LANES],
    velocity: &mut Pack,
    free_motion: &mut FreeMotion,
    inverse_masses: &mut [InverseMass; LANES],
) {
    let (step, one) = (inputs.step, Wide::splat(simd, 1.0));
    let body = BodyInputs::gather(simd, inputs, bodies);
    let start = SpatialVector::gather(simd, each_lane!(lane => row_of(&inputs.velocities[bodies[lane]])));
    let force = SpatialVector::gather(simd, each_lane!(lane => row_of(&inputs.forces[bodies[lane]])));

    let (axes, scale) = (body.placement.rotation.matrix(), body.inverse_sqrt_moments);
    let sqrt_moments = WideVector::new(one / scale.x, one / scale.y, one / scale.z);
    let mut sqrt_inverse_inertia = WideMatrix([axes.0[0] * scale.x, axes.0[1] * scale.y, axes.0[2] * scale.z]);
    let mut spin = gyroscopic::first_half(
        axes.transposed_times(start.angular).scaled(sqrt_moments),
        body.precession,
        step.duration,
    );
    let locked = body.is_locked(LockedAxes::ANGULAR);
    if locked.any() {
        let (locked_sqrt_inverse_inertia, locked_spin) =
            body.locked_sqrt_inverse_inertia(&axes, sqrt_moments, start.angular);
        spin = locked_spin.where_else(locked, spin);
        for column in 0..3 {
            sqrt_inverse_inertia.0[column] =
                locked_sqrt_inverse_inertia.0[column].where_else(locked, sqrt_inverse_inertia.0[column]);
        }
    }
    // Implicit damping acts as more mass. That gives the true terminal speed, and the true force under a body at rest.
    let [linear, angular] = body.damping_factors(step);
    let root = angular.sqrt();
    spin = spin * (one / root);
    for column in &mut sqrt_inverse_inertia.0 {
        *column = *column * root;
    }
    let gravity = body.free_part(WideVector::splat(simd, step.settings.gravity) * body.gravity_scale);
    let linear_gain = (gravity + force.linear.scaled(body.inverse_mass)) * (linear * step.h);
    let angular_gain = sqrt_inverse_inertia.transposed_times(force.angular) * one.constant(step.h);

    // A body that is bound to overflow is held still, so that it takes nothing that it touches with it.
    let substeps = step.settings.substeps as f32;
    let gains = (linear_gain.squared() + sqrt_inverse_inertia.times(angular_gain).squared()) * (substeps * substeps);
    let valid = (start.linear.squared() + start.angular.squared() + gains).lt(one.constant(MAX_SPEED * MAX_SPEED));

    *velocity = SpatialVector { linear: body.free_part(start.linear).kept(valid), angular: spin.kept(valid) }.rows();
    free_motion.velocity_gain =
        SpatialVector { linear: linear_gain.kept(valid), angular: angular_gain.kept(valid) }.rows();
    let inverse_mass = (body.inverse_mass * linear).kept(valid);
    let (linear, angular) = (WideVector::new(linear, linear, linear), WideVector::new(angular, angular, angular));
    free_motion.damping_factor = SpatialVector { linear, angular }.rows();
    let sqrt_inverse_inertia = WideMatrix([
        sqrt_inverse_inertia.0[0].kept(valid),
        sqrt_inverse_inertia.0[1].kept(valid),
        sqrt_inverse_inertia.0[2].kept(valid),
    ]);
    let allowances = each_lane!(lane => inputs.allowance_of(bodies[lane] as u32));
    let allowance = WideAllowance {
        size: Wide::from_array(simd, &each_lane!(lane => allowances[lane].size)),
        tolerance: Wide::from_array(simd, &each_lane!(lane => allowances[lane].tolerance)),
        bodies: Wide::from_array(simd, &each_lane!(lane => allowances[lane].bodies as f32)),
    };
    WideInverseMass { sqrt_inverse_inertia, inverse_mass, valid: valid.keep(one), allowance }.scatter(inverse_masses);
}
