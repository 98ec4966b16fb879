//! Bodies: how they are described, stored, read and edited.

mod description;
mod edit;
mod inertia;
mod lifecycle;
mod saved;
mod store;
mod view;

pub use self::description::Body;
pub use self::edit::BodyMut;
pub(crate) use self::inertia::Principal;
pub(crate) use self::saved::SavedBodies;
pub(crate) use self::store::Bodies;
pub use self::view::BodyRef;
