//! The Rust examples of the README and the manual, as documentation tests.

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
    ccd "../docs/ccd.md"
    determinism "../docs/determinism.md"
    queries "../docs/queries.md"
    tutorial "../docs/tutorial.md"
    viewer "../docs/viewer.md"
    from_physx "../docs/from-physx.md"
    from_rapier "../docs/from-rapier.md"
    joints "../docs/joints.md"
    events "../docs/events.md"
    filtering "../docs/filtering.md"
    materials "../docs/materials.md"
    pipeline "../docs/pipeline.md"
}
