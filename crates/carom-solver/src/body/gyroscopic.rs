//! Euler's equations for a free body.
//!
//! Along the principal axes, with ŵᵢ = √Iᵢ ωᵢ, they read dŵ/dt = b × ŵ, where bᵢ = pᵢ ŵᵢ and pᵢ = (Iᵢ − I) / √(I₁I₂I₃)
//! for any one value I. Taking the middle moment for I makes the terms smallest. Each term alone turns ŵ about one
//! axis at a steady rate, so the motion is split into three such turns: in one order over the half step before the
//! contacts are solved, and in the reverse order over the half step after. The energy is |ŵ|²/2, which no turn can
//! change, so **a body gains no energy at any speed**. What is left is a
//! small error in the direction of its angular momentum, which a [correction](momentum_correction) takes out.

use carom_math::Real;
use carom_simd::{Simd, Wide, WideRotation, WideVector};

/// Turns (u, v) by about `2 tangent` radians, with Cayley's rational form of a rotation.
#[inline(always)]
fn turn<S: Simd>(u: &mut Wide<S>, v: &mut Wide<S>, tangent: Wide<S>) {
    let sine = (tangent + tangent) / (tangent * tangent + 1.0);
    // Three shears keep an angle of zero exact.
    *u -= tangent * *v;
    *v += sine * *u;
    *u -= tangent * *v;
}

#[inline(always)]
pub(super) fn first_half<S: Simd>(mut spin: WideVector<S>, precession: WideVector<S>, step: Real) -> WideVector<S> {
    let rates = precession * spin.x.constant(0.25 * step);
    turn(&mut spin.y, &mut spin.z, rates.x * spin.x);
    turn(&mut spin.z, &mut spin.x, rates.y * spin.y);
    turn(&mut spin.x, &mut spin.y, rates.z * spin.z);
    spin
}

#[inline(always)]
pub(super) fn second_half<S: Simd>(mut spin: WideVector<S>, precession: WideVector<S>, step: Real) -> WideVector<S> {
    let rates = precession * spin.x.constant(0.25 * step);
    turn(&mut spin.x, &mut spin.y, rates.z * spin.z);
    turn(&mut spin.z, &mut spin.x, rates.y * spin.y);
    turn(&mut spin.y, &mut spin.z, rates.x * spin.x);
    spin
}

/// The least rotation that brings a free body's angular momentum at the end of a step back into line with that at the
/// start. Each is given by the body's rotation and its ŵ.
#[inline(always)]
pub(super) fn momentum_correction<S: Simd>(
    [start, end]: [(WideRotation<S>, WideVector<S>); 2],
    inverse_sqrt_moments: WideVector<S>,
) -> WideRotation<S> {
    // Only directions matter, and this scale keeps the squares in range for any mass.
    let WideVector { x, y, z } = inverse_sqrt_moments;
    let scale = WideVector::new(x, x * (x / y), x * (x / z));
    let (to, from) = (start.0.rotate(start.1.scaled(scale)), end.0.rotate(end.1.scaled(scale)));
    let (to, from) = (to * to.squared().sqrt().inverse_or_zero(), from * from.squared().sqrt().inverse_or_zero());
    WideRotation { vector: from.cross(to), scalar: (from.dot(to) + 1.0).max(x.constant(Real::EPSILON)) }
}
