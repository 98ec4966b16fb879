//! The default shader, which filters by layers and masks.

use crate::{FilterData, FilterObject, InvalidFilterData, PairFlags, Shader, Verdict};

/// Lets two shapes collide if each belongs to a layer that the other's mask allows, and gives the pair every flag that
/// either shape asks for. If either body has continuous collision detection on, the pair gets `DETECT_CCD_CONTACT`.
///
/// It reads the layers from word 0 of the filter data and the mask from word 1, both inverted, so that zeroed data
/// collides with everything. Word 2 holds the flags. Word 3 is free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayerShader;

impl LayerShader {
    /// `data`, with the layers that its shape belongs to and the layers that it collides with, one bit for each.
    pub const fn with_layers(data: FilterData, membership: u32, mask: u32) -> FilterData {
        let [_, _, flags, spare] = data.words();
        FilterData::new([!membership, !mask, flags, spare])
    }

    /// The layers that a shape with this data belongs to.
    #[inline]
    pub const fn membership(data: FilterData) -> u32 {
        !data.words()[0]
    }

    /// The flags that a shape with this data asks for.
    pub const fn flags(data: FilterData) -> PairFlags {
        PairFlags::from_bits_retain(data.words()[2] as u16)
    }

    /// `data`, with the flags that every pair of its shape gets beyond the default ones.
    pub const fn with_flags(data: FilterData, flags: PairFlags) -> FilterData {
        let [membership, mask, _, spare] = data.words();
        FilterData::new([membership, mask, flags.bits() as u32, spare])
    }
}

impl Shader for LayerShader {
    fn filter(&self, first: &FilterObject, second: &FilterObject) -> Verdict {
        let (a, b) = (first.data().words(), second.data().words());
        if !a[0] & !b[1] == 0 || !b[0] & !a[1] == 0 {
            return Verdict::suppress();
        }
        let ccd_flag =
            if first.has_ccd() || second.has_ccd() { PairFlags::DETECT_CCD_CONTACT } else { PairFlags::empty() };
        // A trigger has no contacts, so the shapes' own flags are left out: they would only raise warnings.
        if first.is_trigger() || second.is_trigger() {
            return (PairFlags::TRIGGER_DEFAULT | ccd_flag).into();
        }
        (PairFlags::CONTACT_DEFAULT | ccd_flag | PairFlags::from_bits_retain((a[2] | b[2]) as u16)).into()
    }

    fn has_layers(&self) -> bool {
        true
    }

    fn check(&self, data: FilterData) -> Result<(), InvalidFilterData> {
        match data.words()[2] & !u32::from(PairFlags::all().bits()) {
            0 => Ok(()),
            bits => Err(InvalidFilterData::new(format!("word 2 holds pair flags, and {bits:#x} is not one"))),
        }
    }
}
