//! The finder reports exactly the pairs that testing every two boxes would.

use std::collections::BTreeSet;

use carom_broadphase::{BroadPhase, BruteForceBroadPhase, Candidates, PairFinder, Proxy, SweepAndPruneBroadPhase};
use carom_bvh::FixedBox;
use carom_math::{Aabb, Vec3};
use carom_tasks::{Executor, Pool, Serial};
use fastrand::Rng;

const IDS: usize = 400;

/// Offers far too much, twice over, and ids that do not exist.
#[derive(Clone)]
struct Wasteful;

impl BroadPhase for Wasteful {
    fn place(&mut self, _: &[Proxy]) {}

    fn remove(&mut self, _: u32) {}

    fn find_candidates(&self, moved: &[Proxy], candidates: &mut Candidates<'_>) {
        for (proxy, other) in moved.iter().flat_map(|proxy| (0..IDS as u32 + 3).map(move |other| (proxy, other))) {
            candidates.offer(other, proxy.id);
            candidates.offer(proxy.id, other);
        }
    }
}

fn overlapping(proxies: &[Option<Proxy>]) -> BTreeSet<[u32; 2]> {
    let pairs = proxies.iter().flatten().flat_map(|a| proxies.iter().flatten().map(move |b| (a, b)));
    let meets =
        |(a, b): &(&Proxy, &Proxy)| a.id < b.id && !(a.is_static && b.is_static) && a.bounds.overlaps(&b.bounds);
    pairs.filter(meets).map(|(a, b)| [a.id, b.id]).collect()
}

/// Rule P9.
#[test]
fn any_broad_phase_gives_exactly_the_new_pairs_amid_moves_and_removals() {
    let (mut random, pool) = (Rng::with_seed(1), Pool::new(3).unwrap());
    let mut finders = [
        PairFinder::default(),
        PairFinder::new(Box::new(BruteForceBroadPhase::default())),
        PairFinder::new(Box::new(SweepAndPruneBroadPhase::default())),
        PairFinder::new(Box::new(Wasteful)),
    ];
    let (mut proxies, mut known, mut found, mut total) = (vec![None; IDS], BTreeSet::new(), Vec::new(), 0);
    for round in 0..120 {
        // The trees fill, empty to nothing, and fill again.
        let removes = if (50..75).contains(&round) { 1.0 } else { 0.1 };
        for _ in 0..150 {
            let id = random.u32(..IDS as u32);
            if random.f32() < removes {
                proxies[id as usize] = None;
                known.retain(|pair: &[u32; 2]| !pair.contains(&id));
                finders.iter_mut().for_each(|finder| finder.remove(id));
                continue;
            }
            let mut vector = |size: f32| Vec3::from_fn(|_, _| size * random.f32());
            let near = proxies[id as usize].filter(|_| id % 3 > 0).map(|old: Proxy| old.bounds.centre() + vector(0.4));
            let half = if id == 0 { Vec3::new(1e9, 1.0, 1e9) } else { vector(1.5) };
            let proxy = Proxy { id, bounds: Aabb::around(near.unwrap_or(vector(20.0)), half), is_static: id % 4 == 0 };
            proxies[id as usize] = Some(proxy);
            finders.iter_mut().for_each(|finder| finder.place(&[proxy]));
        }
        let now = overlapping(&proxies);
        let expected: Vec<_> = now.difference(&known).copied().collect();
        for finder in &mut finders {
            *finder = finder.clone();
            finder.find_new_pairs(&pool, &mut found);
            assert_eq!(found, expected, "round {round}");
        }
        (known, total) = (now, total + expected.len());
    }
    assert!(total > 1000);
}

/// Enough boxes for the refit and the rebuild to be shared, and enough drift for the tree to be rebuilt several times.
#[test]
fn boxes_that_move_all_at_once_give_exactly_the_new_pairs() {
    let (mut random, pool) = (Rng::with_seed(2), Pool::new(3).unwrap());
    let mut finders = [(PairFinder::default(), &Serial as &dyn Executor), (PairFinder::default(), &pool)];
    let mut centres = Vec::from_iter((0..1500).map(|_| Vec3::from_fn(|_, _| 40.0 * random.f32())));
    let (mut proxies, mut known, mut found) = (vec![None; centres.len()], BTreeSet::new(), Vec::new());
    for round in 0..20 {
        let mut moved = Vec::new();
        for (id, centre) in (0..).zip(&mut centres).filter(|(id, _)| round == 0 || (id + round) % 3 > 0) {
            *centre += Vec3::from_fn(|_, _| 4.0 * random.f32() - 2.0);
            moved.push(Proxy { id, bounds: Aabb::around(*centre, Vec3::repeat(1.0)), is_static: id == 0 });
            proxies[id as usize] = moved.last().copied();
        }
        let now = overlapping(&proxies);
        for (finder, executor) in &mut finders {
            finder.place_many(*executor, &moved[..1]);
            finder.place_many(*executor, &moved[1..]);
            finder.find_new_pairs(*executor, &mut found);
            assert!(found.len() > 100 && found.iter().eq(now.difference(&known)), "round {round}");
        }
        known = now;
    }
}

#[test]
fn of_many_boxes_for_one_id_the_last_stands() {
    let at = |id, x| Proxy { id, bounds: Aabb::around(Vec3::x() * x, Vec3::repeat(1.0)), is_static: false };
    let (mut finder, mut found) = (PairFinder::default(), Vec::new());
    finder.place(&[at(7, 0.0), at(8, 50.0), at(9, 90.0)]);
    finder.place(&Vec::from_iter((0..200).rev().map(|x| at(8, x as f32))));
    finder.place(&[at(9, 0.0), Proxy { bounds: Aabb::EMPTY, ..at(9, 0.0) }]);
    finder.find_new_pairs(&Serial, &mut found);
    assert_eq!(found, [[7, 8]]);
    let mut near = BTreeSet::new();
    finder.visit_nearest_first(&FixedBox::new(&at(0, 0.0).bounds), 0.0, |id| if near.insert(id) { 0.0 } else { -1.0 });
    assert_eq!(near, BTreeSet::from([7, 8]));
}
