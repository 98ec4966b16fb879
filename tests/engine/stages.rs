//! The pipeline's stages can be replaced, and are traced.

use std::sync::{Arc, Mutex};

use carom::pipeline::{
    Collider, ContactManager, IntersectionMethod, NarrowPhase, NewContact, Offsets, PairTest, Patch, Response, Stage,
    Workspace,
};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::support::*;

struct Custom;

impl Stage for Custom {}

impl IntersectionMethod for Custom {
    fn offsets(&self, _: &Collider) -> Offsets {
        Offsets::new(0.2, 0.1).unwrap()
    }
}

impl ContactManager for Custom {
    fn respond(&mut self, _: &[Material], contacts: &mut [NewContact]) {
        let ice = Material::new().friction(0.0);
        contacts.iter_mut().for_each(|contact| contact.response = Response::between(&ice, &ice));
    }
}

impl NarrowPhase for Custom {
    fn collide(&self, _: &mut Workspace, _: &mut [PairTest<'_>], _: &mut Vec<Patch>) {}
}

/// Rule P2.
#[test]
fn each_stage_can_be_replaced_alone() -> Outcome {
    let slide = |replace: fn(&mut carom::pipeline::Stages)| {
        let mut world = awake().stages(replace).build()?;
        world.add_body(floor())?;
        let id = world.add_body(crate_at([0.0, 0.1, 0.0]).linear_velocity([1.0, 0.0, 0.0]))?;
        run(&mut world, 60);
        world.body(id).map(|body| body.position())
    };
    assert_near(slide(|_| {})?, [1.0 / G, 0.1, 0.0], 0.005);
    assert_near(slide(|stages| stages.intersection = Box::new(Custom))?.y, 0.3, 0.001);
    assert_near(slide(|stages| stages.contact_manager = Box::new(Custom))?, [1.0, 0.1, 0.0], 0.001);
    assert_near(slide(|stages| stages.narrow_phase = Box::new(Custom))?.y, 0.1 - 0.5 * G, 0.03);
    Ok(())
}

struct SpanNames(Arc<Mutex<Vec<&'static str>>>);

impl<S: tracing::Subscriber> Layer<S> for SpanNames {
    fn on_new_span(&self, span: &tracing::span::Attributes<'_>, _: &tracing::Id, _: Context<'_, S>) {
        self.0.lock().unwrap().push(span.metadata().name());
    }
}

/// Rule P1.
#[test]
fn a_step_resets_detects_and_responds_once_each_under_spans() {
    let (names, mut world) = (Arc::default(), World::new());
    run(&mut world, 1);
    under(tracing_subscriber::registry().with(SpanNames(Arc::clone(&names))), || run(&mut world, 1));
    assert_eq!(
        *names.lock().unwrap(),
        ["step", "reset", "detect", "broad_phase", "narrow_phase", "respond", "solve", "report", "refit"]
    );
}
