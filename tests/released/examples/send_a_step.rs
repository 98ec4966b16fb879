use carom_core::{BodyId, Handle, ShapeId, Tag};
use carom_events::{ContactEvents, DecodeError, EntryFlags, Events, ReportFlags};

fn main() -> Result<(), DecodeError> {
    let bodies = [0, 1].map(|index| Tag::new(BodyId::from_parts(index, 0), 10 + u64::from(index)));
    let shapes = [0, 1].map(|index| Tag::new(ShapeId::from_parts(index, 0), 0));
    let mut events = Events::default();
    events.begin_report(bodies, ReportFlags::empty()).entry(shapes, ContactEvents::TOUCH_FOUND, EntryFlags::empty());

    let bytes = events.to_bytes();
    let received = Events::from_bytes(&bytes)?;
    for report in received.contacts_of(bodies[1].id()) {
        let [own, other] = report.bodies().map(|body| body.user_data());
        println!("{} bytes say that {own} touched {other}", bytes.len());
    }
    assert_eq!(received, events);
    Ok(())
}
