//! A world as a whole, and what edits have left for its next step.

use super::articulations::Articulation;
use super::bodies::Body;
use super::common::{Handles, Tag, Vector};
use super::geometry::Geometry;
use super::joints::{Joint, Pin};
use super::macros::{choices, flags, records};
use super::materials::Material;
use super::pairs::Pair;
use super::settings::{Settings, Stages};
use super::vehicles::Vehicle;

records! {
    /// A world between two steps: all that its getters and later reports can show.
    pub struct World {
        /// The settings.
        1 settings: Settings,
        /// The collision stages.
        2 stages: Stages,
        /// By index. The first is the default material.
        3 materials: Vec<Material>,
        /// Shapes name these by their place in the list, and may share one.
        4 geometries: Vec<Geometry> = vec![],
        /// The bodies' handles.
        5 body_handles: Handles,
        /// The shapes' handles.
        6 shape_handles: Handles,
        /// The joints' handles.
        7 joint_handles: Handles,
        /// One for each live body handle, in the order of the indices.
        8 bodies: Vec<Body> = vec![],
        /// One for each live joint handle, in the order of the indices.
        9 joints: Vec<Joint> = vec![],
        /// The joints that sticking contacts made, sorted by their shapes' handles.
        10 pins: Vec<Pin> = vec![],
        /// The pairs of shapes whose bounds overlap, sorted by the lower shape index and then the higher.
        11 pairs: Vec<Pair> = vec![],
        /// What edits since the last step have left for the next.
        12 pending: Pending,
        /// The articulations' handles.
        13 articulation_handles: Handles = Handles::NONE,
        /// One for each live articulation handle, in the order of the indices.
        14 articulations: Vec<Articulation> = vec![],
        /// In the order of their bodies' indices.
        15 vehicles: Vec<Vehicle> = vec![],
    }

    /// What edits have left for the next step to do or to report.
    pub struct Pending {
        /// Touches that edits ended.
        1 lost_touches: Vec<LostTouch> = vec![],
        /// Overlaps with triggers that edits ended or began, oldest first.
        2 trigger_events: Vec<TriggerEvent> = vec![],
        /// Joints that went with a removed body.
        3 joint_events: Vec<JointEvent> = vec![],
        /// Shapes whose pairs must be filtered again, sorted by index.
        4 refilters: Vec<Refilter> = vec![],
        /// Sleeping dynamic bodies that must wake, sorted.
        5 bodies_to_wake: Vec<u32> = vec![],
    }

    /// The end of a touch, which has not been reported yet.
    #[derive(Copy)]
    pub struct LostTouch {
        /// The bodies, with the lower index first.
        1 bodies: [Tag; 2],
        /// Their shapes.
        2 shapes: [Tag; 2],
        /// The events to report.
        3 events: ContactEvents,
    }

    /// An entry into a trigger or an exit from it, which has not been reported yet.
    #[derive(Copy)]
    pub struct TriggerEvent {
        /// The trigger's body, and the other.
        1 bodies: [Tag; 2],
        /// The trigger, and the other shape.
        2 shapes: [Tag; 2],
        /// Whether the shape entered.
        3 found: bool,
    }

    /// The end of a joint, which has not been reported yet.
    #[derive(Copy)]
    pub struct JointEvent {
        /// The joint.
        1 joint: Tag,
        /// Its bodies, in the order that they were given.
        2 bodies: [Tag; 2],
        /// Why it ended.
        3 ending: JointEnding,
        /// Its last force on the second body, in the world frame, in newtons.
        4 force: Vector,
        /// Its last torque on the second body, in the world frame, in N·m.
        5 torque: Vector,
    }

    /// A request to filter a shape's pairs again.
    #[derive(Copy)]
    pub struct Refilter {
        /// The shape.
        1 shape: u32,
        /// Whether its killed pairs are filtered too.
        2 includes_killed: bool = false,
    }
}

choices! {
    /// Why a joint ended.
    #[derive(Copy, Eq)]
    pub enum JointEnding {
        /// Its force or its torque passed a threshold.
        1 Broke,
        /// One of its bodies was removed.
        2 BodyRemoved,
    }
}

flags! {
    /// The engine's `ContactEvents`, bit for bit.
    pub struct ContactEvents: u16 {
        /// The shapes began to touch.
        const TOUCH_FOUND = 0x0004;
        /// They still touch.
        const TOUCH_PERSISTS = 0x0008;
        /// They no longer touch.
        const TOUCH_LOST = 0x0010;
        /// A sweep found an impact.
        const TOUCH_CCD = 0x0020;
        /// The force rose above the threshold.
        const THRESHOLD_FORCE_FOUND = 0x0040;
        /// It is still above.
        const THRESHOLD_FORCE_PERSISTS = 0x0080;
        /// It is no longer above.
        const THRESHOLD_FORCE_LOST = 0x0100;
    }
}
