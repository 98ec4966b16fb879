//! Rewrites a saved world in the newest format.

use carom_save::{FORMAT, SaveError, format_of, read_file, upgrade, write_file};

fn main() -> Result<(), SaveError> {
    let [_, old, new] = &Vec::from_iter(std::env::args_os())[..] else {
        println!("usage: upgrade OLD.world NEW.world");
        return Ok(());
    };
    let bytes = read_file(old)?;
    write_file(new, &upgrade(&bytes)?)?;
    println!("from format {} to format {FORMAT}", format_of(&bytes)?);
    Ok(())
}
