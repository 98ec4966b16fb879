use carom_filter::{FilterData, FilterObject, PairFlags, Shader, Verdict};

fn teams(a: &FilterObject, b: &FilterObject) -> Verdict {
    if a.data().words()[0] == b.data().words()[0] { Verdict::suppress() } else { PairFlags::CONTACT_DEFAULT.into() }
}

fn main() {
    let [red, blue] = [1, 2].map(|team| FilterObject::new(Default::default(), FilterData::new([team, 0, 0, 0])));
    println!("red meets blue with {}", teams.filter(&red, &blue).pair_flags());
    assert_eq!(teams.filter(&red, &red), Verdict::suppress());
}
