//! A list of joints that can be copied without allocating, however its joints have moved about.

use std::ops::{Deref, DerefMut};

use carom_tasks::reserve_total;

use super::data::Fitted;
use super::{AXES, Joint};

#[derive(Debug, Default)]
pub(super) struct JointList {
    joints: Vec<Joint>,
    #[expect(clippy::vec_box, reason = "the boxes are kept to be handed back to joints")]
    spare_fittings: Vec<Box<[Fitted; AXES]>>,
}

impl Clone for JointList {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { joints, spare_fittings } = self;
        spare_fittings.extend(joints.drain(..).filter_map(|joint| joint.fittings));
        let mut in_use = 0;
        joints.extend(source.joints.iter().map(|joint| {
            let mut fittings = joint.fittings.as_ref().and_then(|_| spare_fittings.pop());
            fittings.clone_from(&joint.fittings);
            in_use += usize::from(fittings.is_some());
            Joint { fittings, ..*joint }
        }));
        reserve_total(spare_fittings, in_use + spare_fittings.len());
    }
}

impl Deref for JointList {
    type Target = Vec<Joint>;

    #[inline(always)]
    fn deref(&self) -> &Vec<Joint> {
        &self.joints
    }
}

impl DerefMut for JointList {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<Joint> {
        &mut self.joints
    }
}
