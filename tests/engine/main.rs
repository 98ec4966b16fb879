//! The engine's behaviour, against closed-form physics and the numbered rules in `docs/`.

mod bad_input;
mod bodies;
mod edits;
mod materials;
mod random_edits;
mod scenes;
mod shapes;
mod sleep;
mod stages;
mod support;
