fn main() -> Result<(), impl std::fmt::Debug> {
    use carom_world::{SavedWorld, World};
    let bytes = World::new().save()?.to_bytes()?;
    let world = World::builder().threads(2).load(&SavedWorld::from_bytes(&bytes)?).build()?;
    Ok::<(), carom_world::Error>(())
}
