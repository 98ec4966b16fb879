//! Which instruction set the kernels use.

use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;

#[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"))]
mod target {
    use fearless_simd::Level;

    /// The instruction set that every processor of this architecture has.
    pub type Baseline = fearless_simd::Sse2;
    pub(super) type Widest = fearless_simd::Avx2;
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
    pub(super) type Widest = Baseline;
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
    pub(super) type Widest = Baseline;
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
    pub(super) type Widest = Baseline;
    pub(super) const NAMES: [&str; 2] = ["portable"; 2];

    #[inline(always)]
    pub(super) fn tokens(_: Level) -> (Option<Baseline>, Option<Widest>) {
        (Some(Baseline::new()), None)
    }
}

pub use target::Baseline;

/// The instruction set that needs no dispatch. Branchy code with a few wide loops uses it directly.
#[inline(always)]
pub fn baseline() -> Baseline {
    target::tokens(Level::baseline()).0.expect("the baseline is part of the compilation target")
}

/// Proof that the processor has an instruction set. For [`dispatch!`](crate::dispatch).
#[derive(Clone, Copy, Debug)]
pub enum Token {
    /// What every processor of this architecture has.
    Baseline(Baseline),
    /// The widest that is worth using. Processors with AVX-512 run AVX2, since the data is eight lanes wide.
    Widest(target::Widest),
}

/// An instruction set that this processor has. The choice changes the speed, and never a result.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(Token);

impl SimdLevel {
    /// The fastest level of this processor.
    pub fn best() -> Self {
        Self(target::tokens(Level::new()).1.map_or(Token::Baseline(baseline()), Token::Widest))
    }

    /// Every level of this processor, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [Some(Token::Baseline(baseline())), target::tokens(Level::new()).1.map(Token::Widest)]
            .into_iter()
            .flatten()
            .map(Self)
    }

    /// Its name in lower case, such as `avx2`.
    pub fn name(self) -> &'static str {
        target::NAMES[usize::from(matches!(self.0, Token::Widest(_)))]
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn token(self) -> Token {
        self.0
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
