//! The direct solver, for what the iterative one would get visibly wrong.
//!
//! The iterative solver passes over the constraints twice a substep, so each acts as a spring that is tuned to its lighter
//! body. This one solves all the constraints of a [system](system) at once, in double precision, by [Newton's
//! method](newton) with a [sparse factor](cholesky). So it is rigid at any ratio of masses and under any force, at ten or
//! more times the cost. The [selection] says what it takes.

pub(crate) mod blow;
mod body;
mod cholesky;
mod contact;
mod coordinates;
mod correction;
mod gauss_seidel;
mod inertia;
pub(crate) mod jobs;
mod joint;
mod leapfrog;
pub(crate) mod link;
mod members;
mod newton;
mod patch_rules;
pub(crate) mod precision;
mod refinement;
pub(crate) mod region;
mod resting;
mod restitution;
mod retry;
mod row;
pub(crate) mod selection;
mod spatial;
mod statics;
mod substep;
pub(crate) mod swinging;
mod system;
mod tension;
pub(crate) mod tree;
mod tumbling;
mod turning;

/// Implements `match_capacity`, which gives each vector of two values the greater of their two capacities.
macro_rules! matching_capacity {
    ($type:ty { $($list:ident),* } $(parts { $($part:ident),* })?) => {
        impl $type {
            pub(crate) fn match_capacity(&mut self, other: &mut Self) {
                $(
                    let capacity = self.$list.capacity().max(other.$list.capacity());
                    self.$list.reserve_exact(capacity - self.$list.len());
                    other.$list.reserve_exact(capacity - other.$list.len());
                )*
                $($(self.$part.match_capacity(&mut other.$part);)*)?
            }
        }
    };
}
use matching_capacity;
