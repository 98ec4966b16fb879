//! Writing and reading files.
#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::Path;

use carom_save::{SaveError, read_file, write_file};

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_new_file_gets_ordinary_permissions_and_a_replaced_one_keeps_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let [path, ordinary] = ["world", "ordinary"].map(|name| folder.path().join(name));
    write_file(&path, b"old").unwrap();
    fs::write(&ordinary, b"").unwrap();
    assert_eq!(mode(&path), mode(&ordinary));

    fs::set_permissions(&path, Permissions::from_mode(0o660)).unwrap();
    write_file(&path, b"new").unwrap();
    assert_eq!((mode(&path), fs::read_dir(folder.path()).unwrap().count()), (0o660, 2));
}

#[test]
fn a_symbolic_link_is_followed_and_the_old_file_is_never_written_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let [path, soft, hard] = ["world", "soft", "hard"].map(|name| folder.path().join(name));
    fs::write(&path, b"old").unwrap();
    symlink(&path, &soft).and_then(|()| fs::hard_link(&path, &hard)).unwrap();
    write_file(&soft, b"new").unwrap();
    assert!(soft.is_symlink());
    assert_eq!([path, hard].map(|path| fs::read(path).unwrap()), [b"new", b"old"]);
}

#[test]
fn a_read_only_file_is_replaced_only_by_one_who_may_write_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world");
    fs::write(&path, b"old").and_then(|()| fs::set_permissions(&path, Permissions::from_mode(0o444))).unwrap();
    let is_superuser = File::options().append(true).open(&path).is_ok();
    assert_eq!(write_file(&path, b"new").is_ok(), is_superuser);
    assert_eq!(fs::read(&path).unwrap(), if is_superuser { b"new" } else { b"old" });
}

#[test]
fn a_write_that_fails_says_why_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let refused = write_file(folder.path().join("missing/world"), b"new");
    assert!(matches!(refused, Err(SaveError::Io { kind: ErrorKind::NotFound, .. })));
    // This name is only refused at the rename.
    assert!(write_file(folder.path().join("x".repeat(300)), b"new").is_err());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_world_passes_through_a_pipe_which_stays_a_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let (pipe, world) = (folder.path().join("pipe"), include_bytes!("../../../tests/stored/saved-1.world"));
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::thread::scope(|scope| {
        scope.spawn(|| write_file(&pipe, world).unwrap());
        assert!(read_file(&pipe).unwrap() == world);
    });
    assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
}
