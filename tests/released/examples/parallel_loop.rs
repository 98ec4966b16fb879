use carom_tasks::{Pool, for_each};

fn main() -> std::io::Result<()> {
    let pool = Pool::new(2)?;
    let mut numbers = vec![3; 1000];
    for_each(&pool, &mut numbers[..], 64, |_worker, block| block.iter_mut().for_each(|number| *number *= 2));
    println!("they add up to {}", numbers.iter().sum::<i32>());
    assert_eq!(numbers, [6; 1000]);
    Ok(())
}
