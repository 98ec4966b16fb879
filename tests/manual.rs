//! The Rust examples of the README and the manual, as documentation tests. A test in `xtask` sees that none is left out.

#[cfg(doctest)]
macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[doc = include_str!($path)]
        mod $name {}
    )*};
}

#[cfg(doctest)]
pages! {
    readme "../README.md"
    accuracy "../docs/guide/accuracy.md"
    bodies "../docs/guide/bodies.md"
    events "../docs/guide/events.md"
    fast_bodies "../docs/guide/fast-bodies.md"
    filtering "../docs/guide/filtering.md"
    from_mujoco "../docs/guide/from-mujoco.md"
    from_physx "../docs/guide/from-physx.md"
    from_rapier "../docs/guide/from-rapier.md"
    game_loop "../docs/guide/game-loop.md"
    joints "../docs/guide/joints.md"
    materials "../docs/guide/materials.md"
    open_worlds "../docs/guide/open-worlds.md"
    pipeline "../docs/guide/pipeline.md"
    queries "../docs/guide/queries.md"
    robots "../docs/guide/robots.md"
    rollback "../docs/guide/rollback.md"
    scenes "../docs/guide/scenes.md"
    tutorial "../docs/guide/tutorial.md"
    vehicles "../docs/guide/vehicles.md"
    viewer "../docs/guide/viewer.md"
}
