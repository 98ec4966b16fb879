fn main() -> Result<(), impl std::fmt::Debug> {
    use carom::SavedWorld;
    use carom::prelude::*;

    fn icy(pair: &mut ModifiablePair<'_>) {
        pair.points_mut().for_each(|point| point.set_dynamic_friction(0.0));
    }
    let bytes = World::builder().contact_modifier(icy).build()?.save()?.to_bytes()?;

    let saved = SavedWorld::from_bytes(&bytes)?;
    assert!(World::builder().load(&saved).build().is_err());
    let world = World::builder().load(&saved).contact_modifier(icy).threads(2).build()?;
    Ok::<(), carom::Error>(())
}
