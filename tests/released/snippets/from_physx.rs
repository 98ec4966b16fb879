fn main() -> Result<(), impl std::fmt::Debug> {
    use carom::events::{ContactReport, Listener};
    use carom::filter::{FilterObject, Verdict};
    use carom::prelude::*;

    // Word 0 holds a shape's own groups, and word 1 those that it wants to hear of.
    fn shader(a: &FilterObject, b: &FilterObject) -> Verdict {
        if a.is_trigger() || b.is_trigger() {
            return PairFlags::TRIGGER_DEFAULT.into();
        }
        let (a, b) = (a.data().words(), b.data().words());
        let mut flags = PairFlags::CONTACT_DEFAULT;
        if a[0] & b[1] != 0 && b[0] & a[1] != 0 {
            flags |= PairFlags::NOTIFY_TOUCH_FOUND | PairFlags::NOTIFY_CONTACT_POINTS;
        }
        flags.into()
    }

    struct Mines(Vec<BodyId>);

    impl Listener for Mines {
        fn on_contact(&mut self, report: ContactReport<'_>) {
            if report.entries().any(|entry| entry.events().contains(ContactEvents::TOUCH_FOUND)) {
                self.0.extend(report.bodies().iter().filter(|body| body.user_data() == u64::from(MINE)).map(|body| body.id()));
            }
        }
    }

    const SUBMARINE: u32 = 1;
    const MINE: u32 = 2;
    let mut world = World::builder().gravity([0.0; 3]).shader(shader).build()?;
    let hull = Shape::capsule(1.0, 3.0).filter_data([SUBMARINE, MINE, 0, 0]);
    world.add_body(Body::dynamic().linear_velocity([5.0, 0.0, 0.0]).shape(hull))?;
    let shell = Shape::sphere(0.5).filter_data([MINE, SUBMARINE, 0, 0]);
    let mine = world.add_body(Body::dynamic().position([4.0, 0.0, 0.0]).user_data(MINE.into()).shape(shell))?;

    let mut mines = Mines(Vec::new());
    for _ in 0..60 {
        world.step(1.0 / 60.0)?;
        world.events().dispatch(&mut mines);
        mines.0.drain(..).try_for_each(|struck| world.remove_body(struck))?;
    }
    assert!(world.body(mine).is_err());
    Ok::<(), carom::Error>(())
}
