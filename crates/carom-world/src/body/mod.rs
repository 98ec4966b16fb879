//! Bodies: how they are described, stored, read and edited. [`store`] owns all of their data.

mod description;
mod edit;
pub(crate) mod inertia;
pub(crate) mod lifecycle;
mod mass;
pub(crate) mod mass_sums;
pub(crate) mod sleep_event;
pub(crate) mod store;
mod switches;
mod view;

pub use self::description::Body;
pub use self::edit::BodyMut;
pub use self::sleep_event::SleepEvent;
pub use self::view::BodyRef;
