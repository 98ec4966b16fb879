//! The released examples and snippets, each as a function that runs it.
//!
//! They are included as text, so rustfmt never sees them, and a lint that comes later cannot ask for a change.
#![allow(warnings, clippy::all)]

use std::process::{ExitCode, Termination};

/// A path in this folder, without `.rs`, and that file's `main`.
pub(crate) type Program = (&'static str, fn() -> ExitCode);

macro_rules! programs {
    ($($folder:literal { $($name:ident)* })*) => {
        pub(crate) const ALL: &[Program] = &[$($({
            mod $name {
                include!(concat!($folder, "/", stringify!($name), ".rs"));

                pub(super) fn run() -> std::process::ExitCode {
                    super::Termination::report(main())
                }
            }
            (concat!($folder, "/", stringify!($name)), $name::run)
        },)*)*];
    };
}

programs! {
    "examples" {
        between_two_walls character_course collision_only combine_materials conveyor cube_on_a_floor drop_a_ball
        free_fall friction_sweep grid_broad_phase gripper new_pairs one_way_platform parallel_loop replay_a_bounce
        ricochet rollback run_a_scene send_a_step squares teams turn_a_point up_a_kerb weigh_a_hull
    }
    "snippets" {
        ccd determinism_1 determinism_2 determinism_3 events facade filtering_1 filtering_2 from_physx from_rapier
        joints materials pipeline_1 pipeline_2 queries_1 queries_2 readme tutorial viewer world_1 world_2 world_builder
    }
}
