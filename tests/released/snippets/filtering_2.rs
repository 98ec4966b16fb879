fn main() {
    use carom::filter::{FilterObject, Verdict};
    use carom::prelude::*;

    let teams = |a: &FilterObject, b: &FilterObject| {
        if a.data().words()[0] == b.data().words()[0] { Verdict::suppress() } else { PairFlags::CONTACT_DEFAULT.into() }
    };
    let world = World::builder().shader(teams).build().unwrap();
}
