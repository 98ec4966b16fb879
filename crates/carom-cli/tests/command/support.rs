//! A folder in which to run the command.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const SCENE: &str = r#"{ "steps": 40, "bodies": [
    { "name": "floor", "kind": "static", "shapes": [{ "plane": [0, 1, 0] }] },
    { "name": "goal", "kind": "static", "position": [0, 0.7, 0], "shapes": [{ "sphere": 0.1, "trigger": true }] },
    { "name": "ball\u001b[2J", "position": [0, 1, 0], "mass": 2, "shapes": [{ "sphere": 0.25 }] },
    { "name": "crate", "position": [3, 0.5, 0], "mass": 1, "shapes": [{ "box": [0.5, 0.5, 0.5] }] }],
  "filter": [{ "between": ["floor", "*"], "flags": ["eCONTACT_DEFAULT", "NOTIFY_TOUCH_FOUND", "NOTIFY_TOUCH_PERSISTS", "NOTIFY_TOUCH_LOST", "NOTIFY_CONTACT_POINTS"] }],
  "actions": [{ "step": 22, "remove_body": "crate" }] }"#;

pub(crate) struct Folder(pub(crate) TempDir);

impl Folder {
    pub(crate) fn with(scene: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("scene.json", scene);
        folder
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_carom"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    /// The exit status, the output and the errors.
    pub(crate) fn carom(&self, arguments: &str) -> (i32, String, String) {
        let output = self.command(arguments).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    pub(crate) fn lines(&self, arguments: &str, types: &[&str]) -> Vec<Value> {
        let (status, output, errors) = self.carom(arguments);
        assert_eq!((status, &*errors), (0, ""));
        let lines = output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        lines.filter(|line| types.iter().any(|kind| line["type"] == *kind)).collect()
    }
}
