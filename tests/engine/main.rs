//! The engine's behaviour, against closed-form physics and the numbered rules in `docs/`.

mod bad_input;
mod bodies;
mod callback;
mod closed_form;
mod compliance;
mod edits;
mod filtering;
mod friction;
mod joint_edits;
mod joints;
mod materials;
mod modify;
mod random_edits;
mod random_events;
mod reports;
mod restitution;
mod scenes;
mod shapes;
mod sleep;
mod stages;
mod story;
mod support;
mod thin_and_round;
mod thresholds;
mod touch;
