//! What the golden hashes cover. The check under WebAssembly compiles this file too.

use carom::scene::Run;

/// Calls a macro with the names of the scenes.
macro_rules! with_scenes {
    ($then:ident) => {
        $then! {
            large_pyramid many_pyramids hull_pile round_pile terrain_rain drum large_world contact_reports tall_stack deep_overlap
            slope mesh_seams fast_spin mass_removal joint_grid ragdoll_pile heavy_chain bullets thin_walls every_feature robots
            shaped_far_out
        }
    };
}
pub(crate) use with_scenes;

/// Runs a scene, and gives its line of the stored hashes.
pub(crate) fn line(name: &str, mut run: Run) -> String {
    let mut events = crc32fast::Hasher::new();
    for _ in 0..90 {
        run.step().unwrap();
        events.update(&run.world().events().to_bytes());
    }
    format!("{name:16} state {:016x} events {:08x}\n", run.world().state_hash(), events.finalize())
}
