//! A list of joints that can be copied without allocating, however its joints have moved about.

use std::ops::{Deref, DerefMut};

use carom_tasks::reserve_total;

use super::AXES;
use super::data::{AxisState, Joint};

#[derive(Debug, Default)]
pub(super) struct JointList {
    joints: Vec<Joint>,
    #[expect(clippy::vec_box, reason = "the boxes are kept to be handed back to joints")]
    spare_axes: Vec<Box<[AxisState; AXES]>>,
}

impl Clone for JointList {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { joints, spare_axes } = self;
        spare_axes.extend(joints.drain(..).filter_map(|joint| joint.axes));
        let mut in_use = 0;
        joints.extend(source.joints.iter().map(|joint| {
            let mut axes = joint.axes.as_ref().and_then(|_| spare_axes.pop());
            axes.clone_from(&joint.axes);
            in_use += usize::from(axes.is_some());
            Joint { axes, ..*joint }
        }));
        reserve_total(spare_axes, in_use + spare_axes.len());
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
