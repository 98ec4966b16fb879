//! Reading events through callbacks, for code that was written for PhysX.

use crate::{ContactReport, Events, JointEvent, TriggerEvent};

/// The counterpart of PhysX's `PxSimulationEventCallback`. Give it to [`Events::dispatch`] after a step.
pub trait Listener {
    /// Called for each report.
    fn on_contact(&mut self, report: ContactReport<'_>) {
        let _ = report;
    }

    /// Called once with all the trigger events, if there are any.
    fn on_trigger(&mut self, events: &[TriggerEvent]) {
        let _ = events;
    }

    /// Called once with all the joint events, if there are any. It is PhysX's `onConstraintBreak`.
    fn on_joint(&mut self, events: &[JointEvent]) {
        let _ = events;
    }
}

impl Events {
    /// Passes everything to a listener, on this thread: the joint events, the trigger events and the contact reports.
    pub fn dispatch(&self, listener: &mut (impl Listener + ?Sized)) {
        if !self.joints.is_empty() {
            listener.on_joint(&self.joints);
        }
        if !self.triggers.is_empty() {
            listener.on_trigger(&self.triggers);
        }
        self.contacts().for_each(|report| listener.on_contact(report));
    }
}
