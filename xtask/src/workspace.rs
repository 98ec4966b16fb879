//! The workspace's crates, and the layers that they must keep to.

use cargo_metadata::{MetadataCommand, Package};

use crate::shell::root;

pub(crate) fn packages() -> anyhow::Result<Vec<Package>> {
    Ok(MetadataCommand::new().current_dir(root()).no_deps().exec()?.packages)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each crate, and the crates directly beneath it. It may use those, whatever they may use, and [`COMMON`].
    const LAYERS: &[(&str, &[&str])] = &[
        ("carom-math", &[]),
        ("carom-simd", &[]),
        ("carom-tasks", &[]),
        ("carom-core", &[]),
        ("carom-bvh", &["carom-simd"]),
        ("carom-geometry", &["carom-bvh"]),
        ("carom-broadphase", &["carom-bvh", "carom-tasks"]),
        ("carom-narrowphase", &["carom-geometry", "parry3d"]),
        ("carom-filter", &[]),
        ("carom-events", &["carom-filter"]),
        ("carom-articulation", &["carom-simd"]),
        ("carom-solver", &["carom-articulation", "carom-simd", "carom-tasks"]),
        ("carom-ccd", &["carom-narrowphase", "carom-tasks"]),
        ("carom-pipeline", &["carom-broadphase", "carom-narrowphase", "carom-events"]),
        ("carom-save", &[]),
        ("carom-vehicle", &[]),
        ("carom-world", &["carom-pipeline", "carom-solver", "carom-ccd", "carom-save", "carom-vehicle"]),
        ("carom-character", &["carom-world"]),
        ("carom-import", &["carom-world"]),
        ("carom-scene", &["carom-import"]),
        ("carom-view", &["carom-world"]),
        ("carom", &["carom-character", "carom-scene", "carom-view"]),
    ];
    const COMMON: [&str; 2] = ["carom-math", "carom-core"];
    /// These see only what a user sees.
    const ON_THE_FACADE: [&str; 5] = ["carom-cli", "carom-portable", "carom-py", "carom-tests", "xtask"];
    /// Holds the released examples of every layer.
    const ON_EVERY_LAYER: &str = "carom-released";

    fn is_beneath(lower: &str, upper: &str) -> bool {
        let direct = LAYERS.iter().filter(|(name, _)| *name == upper).flat_map(|(_, beneath)| *beneath);
        direct.into_iter().any(|&next| next == lower || is_beneath(lower, next))
    }

    fn may_use(user: &str, used: &str) -> bool {
        let row = |name| LAYERS.iter().position(|&(layer, _)| layer == name);
        match used {
            _ if !used.starts_with("carom") && used != "parry3d" => true,
            "carom-cli" => user == "carom-py",
            _ if ON_THE_FACADE.contains(&user) => used == "carom",
            _ => is_beneath(used, user) || COMMON.contains(&used) && row(used) < row(user),
        }
    }

    #[test]
    fn every_crate_keeps_to_its_layer() {
        for package in packages().unwrap().iter().filter(|package| package.name != ON_EVERY_LAYER) {
            let name = package.name.as_str();
            let known = LAYERS.iter().any(|(layer, _)| *layer == name) || ON_THE_FACADE.contains(&name);
            assert!(known, "{name} has no layer: give it one here and in docs/internals/architecture.md");
            for used in package.dependencies.iter().map(|dependency| &dependency.name) {
                assert!(may_use(name, used), "{name} must not depend on {used}");
            }
        }
    }

    #[test]
    fn the_layers_forbid_upward_and_sideways_use() {
        let forbidden = [
            ("carom-math", "carom-core"),
            ("carom-solver", "carom-geometry"),
            ("carom-events", "parry3d"),
            ("carom-events", "carom-pipeline"),
            ("carom-pipeline", "carom-solver"),
            ("carom-cli", "carom-world"),
        ];
        for (user, used) in forbidden {
            assert!(!may_use(user, used), "{user} may use {used}");
        }
    }
}
