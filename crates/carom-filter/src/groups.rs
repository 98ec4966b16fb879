//! PhysX's default shader, which filters by 32 collision groups and a test on 64-bit masks.

use crate::{FilterData, FilterObject, InvalidFilterData, PairFlags, Shader, Verdict};

const GROUP_COUNT: usize = 32;

/// How two 64-bit masks are combined, in the order of PhysX's `PxFilterOp`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MaskOp {
    /// a & b.
    #[default]
    And,
    /// a | b.
    Or,
    /// a ^ b.
    Xor,
    /// !(a & b).
    Nand,
    /// !(a | b).
    Nor,
    /// !(a ^ b).
    Xnor,
    /// a & b, with the 32-bit halves of b exchanged.
    SwapAnd,
}

impl MaskOp {
    fn apply(self, a: u64, b: u64) -> u64 {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Nand => !(a & b),
            Self::Nor => !(a | b),
            Self::Xnor => !(a ^ b),
            Self::SwapAnd => a & b.rotate_left(32),
        }
    }
}

/// PhysX's `PxDefaultSimulationFilterShader`, whose settings are fields here, where PhysX's are global.
///
/// A pair with a trigger gets `TRIGGER_DEFAULT`. Any other gets `CONTACT_DEFAULT` if its groups may collide and its
/// masks pass the [test](Self::mask_test), and is suppressed if not. At first everything collides.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct GroupShader {
    /// For each group, one bit for each group that it does not collide with.
    disabled_pairs: [u32; GROUP_COUNT],
    operators: [MaskOp; 3],
    constants: [u64; 2],
    passes_if_set: bool,
}

fn group_index(group: u32) -> Result<usize, InvalidFilterData> {
    if (group as usize) < GROUP_COUNT {
        Ok(group as usize)
    } else {
        Err(InvalidFilterData::new(format!("group {group} is above 31")))
    }
}

impl GroupShader {
    /// The filter data of a shape in this group, with this mask.
    ///
    /// # Errors
    /// If the group is above 31.
    pub fn data(group: u32, mask: u64) -> Result<FilterData, InvalidFilterData> {
        group_index(group).map(|_| FilterData::new([group, 0, mask as u32, (mask >> 32) as u32]))
    }

    /// Sets whether two groups collide.
    ///
    /// # Errors
    /// If a group is above 31.
    pub fn groups_collide(mut self, a: u32, b: u32, collide: bool) -> Result<Self, InvalidFilterData> {
        let (a, b) = (group_index(a)?, group_index(b)?);
        for (row, column) in [(a, b), (b, a)] {
            self.disabled_pairs[row] = self.disabled_pairs[row] & !(1 << column) | u32::from(!collide) << column;
        }
        Ok(self)
    }

    /// Sets the test of two masks G₀ and G₁. With operators ∘₀, ∘₁, ∘₂ and constants K₀, K₁, they pass when
    /// ((G₀ ∘₀ K₀) ∘₂ (G₁ ∘₁ K₁) ≠ 0) equals `passes_if_set`.
    pub fn mask_test(self, operators: [MaskOp; 3], constants: [u64; 2], passes_if_set: bool) -> Self {
        Self { operators, constants, passes_if_set, ..self }
    }
}

impl Shader for GroupShader {
    fn filter(&self, first: &FilterObject, second: &FilterObject) -> Verdict {
        if first.is_trigger() || second.is_trigger() {
            return PairFlags::TRIGGER_DEFAULT.into();
        }
        let (a, b) = (first.data().words(), second.data().words());
        let groups_collide =
            matches!((group_index(a[0]), group_index(b[0])), (Ok(a), Ok(b)) if self.disabled_pairs[a] >> b & 1 == 0);
        let side = |words: [u32; 4], side: usize| {
            self.operators[side].apply(u64::from(words[2]) | u64::from(words[3]) << 32, self.constants[side])
        };
        let masks_pass = (self.operators[2].apply(side(a, 0), side(b, 1)) != 0) == self.passes_if_set;
        if groups_collide && masks_pass { PairFlags::CONTACT_DEFAULT.into() } else { Verdict::suppress() }
    }

    fn check(&self, data: FilterData) -> Result<(), InvalidFilterData> {
        group_index(data.words()[0]).map(drop)
    }
}
