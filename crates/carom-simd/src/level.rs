//! Which instruction set the kernels use.

use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;

#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"))]
mod target {
    use fearless_simd::Level;

    /// The instruction set that every processor of this architecture has.
    pub type Baseline = fearless_simd::Sse2;
    /// The fastest with eight lanes that a processor of this architecture may have.
    pub type Widest = fearless_simd::Avx2;
    pub(super) const NAMES: [&str; 2] = ["sse2", "avx2"];

    #[inline(always)]
    pub(super) fn tokens(level: Level) -> (Option<Baseline>, Option<Widest>) {
        (level.as_sse2(), level.as_avx2())
    }
}

#[cfg(target_arch = "aarch64")]
mod target {
    use fearless_simd::Level;

    /// The instruction set that every processor of this architecture has.
    pub type Baseline = fearless_simd::Neon;
    /// The fastest with eight lanes that a processor of this architecture may have.
    pub type Widest = Baseline;
    pub(super) const NAMES: [&str; 2] = ["neon"; 2];

    #[inline(always)]
    pub(super) fn tokens(level: Level) -> (Option<Baseline>, Option<Widest>) {
        (level.as_neon(), None)
    }
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod target {
    use fearless_simd::Level;

    /// WebAssembly cannot ask what it runs on, so the build decides.
    pub type Baseline = fearless_simd::WasmSimd128;
    /// The fastest with eight lanes that a processor of this architecture may have.
    pub type Widest = Baseline;
    pub(super) const NAMES: [&str; 2] = ["simd128"; 2];

    #[inline(always)]
    pub(super) fn tokens(level: Level) -> (Option<Baseline>, Option<Widest>) {
        (level.as_wasm_simd128(), None)
    }
}

#[cfg(not(any(target_feature = "sse2", target_arch = "aarch64", target_feature = "simd128")))]
mod target {
    use fearless_simd::Level;

    /// Plain arrays, which the compiler vectorises where it can.
    pub type Baseline = fearless_simd::Fallback;
    /// The fastest with eight lanes that a processor of this architecture may have.
    pub type Widest = Baseline;
    pub(super) const NAMES: [&str; 2] = ["portable"; 2];

    #[inline(always)]
    pub(super) fn tokens(_: Level) -> (Option<Baseline>, Option<Widest>) {
        (Some(Baseline::new()), None)
    }
}

pub use target::{Baseline, Widest};

#[cfg(target_arch = "x86_64")]
pub use crate::{four::Quartet as Narrow, sixteen::Sixteen};
/// The baseline, with the number of lanes that suits its registers.
#[cfg(not(target_arch = "x86_64"))]
pub type Narrow = Baseline;

/// Only x86-64 has an instruction set with sixteen lanes, so no [`SimdLevel`] gives one of these.
#[cfg(not(target_arch = "x86_64"))]
pub type Sixteen = Baseline;

#[cfg(target_arch = "x86_64")]
fn sixteen() -> Option<Sixteen> {
    Level::new().as_avx512().map(Sixteen)
}

#[cfg(not(target_arch = "x86_64"))]
fn sixteen() -> Option<Sixteen> {
    None
}

/// The instruction set that needs no dispatch. Branchy code with a few wide loops uses it directly.
#[inline(always)]
pub fn baseline() -> Baseline {
    target::tokens(Level::baseline()).0.expect("the baseline is part of the compilation target")
}

/// The baseline, with four lanes.
#[inline]
pub fn quartet() -> crate::Quartet {
    crate::Quartet(baseline())
}

/// The baseline, for the kernels that can have any number of lanes.
pub fn narrow() -> Narrow {
    #[cfg(target_arch = "x86_64")]
    return quartet();
    #[cfg(not(target_arch = "x86_64"))]
    baseline()
}

/// Proof that the processor has an instruction set. For [`dispatch!`](crate::dispatch).
#[derive(Clone, Copy, Debug)]
pub enum Token {
    /// What every processor of this architecture has.
    Baseline(Baseline),
    /// The fastest with eight lanes.
    Widest(Widest),
}

/// An instruction set that this processor has. The choice changes the speed, and never a result.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(Token, Option<Sixteen>);

impl SimdLevel {
    /// The fastest level of this processor.
    pub fn best() -> Self {
        Self(target::tokens(Level::new()).1.map_or(Token::Baseline(baseline()), Token::Widest), sixteen())
    }

    /// Every level of this processor, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let eights = [Some(Token::Baseline(baseline())), target::tokens(Level::new()).1.map(Token::Widest)];
        eights.into_iter().flatten().map(|token| Self(token, None)).chain(sixteen().map(|_| Self::best()))
    }

    /// Its name in lower case, such as `avx2`.
    pub fn name(self) -> &'static str {
        if self.1.is_some() { "avx512" } else { target::NAMES[usize::from(matches!(self.0, Token::Widest(_)))] }
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn token(self) -> Token {
        self.0
    }

    /// The instruction set for the kernels that can have sixteen lanes, if it has one.
    #[doc(hidden)]
    #[inline]
    pub fn sixteen(self) -> Option<Sixteen> {
        self.1
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::best()
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// A name that is not one of this processor's [`SimdLevel`]s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name:?} is not a SIMD level that Carom has on this processor; choose from: {}", available_names())]
pub struct UnavailableSimdLevel {
    name: String,
}

fn available_names() -> String {
    SimdLevel::available().map(SimdLevel::name).collect::<Vec<_>>().join(", ")
}

impl FromStr for SimdLevel {
    type Err = UnavailableSimdLevel;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::available()
            .find(|level| level.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnavailableSimdLevel { name: name.to_owned() })
    }
}

/// Evaluates an expression with `$simd` bound to the token of a [`SimdLevel`], compiled for that level.
#[macro_export]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $kernel:expr) => {
        match $level.token() {
            $crate::Token::Baseline($simd) => $crate::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $kernel,
            ),
            $crate::Token::Widest($simd) => $crate::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $kernel,
            ),
        }
    };
}

/// As [`dispatch!`], for a long kernel that gains enough from the 32 registers of AVX-512 to be worth a third copy.
#[macro_export]
#[doc(hidden)]
macro_rules! dispatch_long {
    ($level:expr, $simd:ident => $kernel:expr) => {
        match ($level.token(), $level.sixteen()) {
            ($crate::Token::Widest($simd), Some(registers)) => $crate::vectorized!(registers, $kernel),
            _ => $crate::dispatch!($level, $simd => $kernel),
        }
    };
}

/// Evaluates an expression that is compiled for an [`Isa`](crate::Isa).
#[macro_export]
macro_rules! vectorized {
    ($simd:expr, $kernel:expr) => {
        $crate::Isa::run(
            $simd,
            #[inline(always)]
            || $kernel,
        )
    };
}
