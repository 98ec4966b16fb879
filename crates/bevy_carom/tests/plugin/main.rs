//! The plugin in a headless app, against closed-form physics.

mod bodies;
mod colliders;
mod drivers;
mod events;
mod joints;
mod rollback;
mod support;
