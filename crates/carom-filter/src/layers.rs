//! The shader that a world has until it is given another.

use crate::{FilterData, FilterObject, InvalidFilterData, PairFlags, Shader, Verdict};

/// Lets two shapes meet if each belongs to a layer that the other's mask allows, and gives the pair every flag that
/// either shape asks for. If either body has continuous collision detection on, the pair gets `DETECT_CCD_CONTACT`.
///
/// It reads the layers from word 0 of the filter data and the mask from word 1, both inverted, so that zeroed data
/// meets everything. Word 2 holds the flags. Word 3 is free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayerShader;

impl LayerShader {
    /// `data`, with the layers that its shape belongs to and the layers that it meets, one bit for each.
    pub const fn with_layers(data: FilterData, membership: u32, mask: u32) -> FilterData {
        let [_, _, flags, free] = data.words();
        FilterData::new([!membership, !mask, flags, free])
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
        let [membership, mask, _, free] = data.words();
        FilterData::new([membership, mask, flags.bits() as u32, free])
    }
}

impl Shader for LayerShader {
    fn filter(&self, first: &FilterObject, second: &FilterObject) -> Verdict {
        let (a, b) = (first.data().words(), second.data().words());
        if !a[0] & !b[1] == 0 || !b[0] & !a[1] == 0 {
            return Verdict::suppress();
        }
        let swept =
            if first.has_ccd() || second.has_ccd() { PairFlags::DETECT_CCD_CONTACT } else { PairFlags::empty() };
        // What a shape asks of its contacts would be idle on a trigger.
        if first.is_trigger() || second.is_trigger() {
            return (PairFlags::TRIGGER_DEFAULT | swept).into();
        }
        (PairFlags::CONTACT_DEFAULT | swept | PairFlags::from_bits_retain((a[2] | b[2]) as u16)).into()
    }

    fn check(&self, data: FilterData) -> Result<(), InvalidFilterData> {
        match data.words()[2] & !u32::from(PairFlags::all().bits()) {
            0 => Ok(()),
            bits => Err(InvalidFilterData::new(format!("word 2 holds pair flags, and {bits:#x} is not one"))),
        }
    }
}
