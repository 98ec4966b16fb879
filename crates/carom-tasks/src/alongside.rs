//! Hides serial work behind a parallel loop that does not depend on it.

use std::sync::Mutex;

use crate::{Executor, lock};

struct Busy<'a, C> {
    executor: &'a dyn Executor,
    chore: Mutex<Option<C>>,
}

impl<C: FnOnce()> Busy<'_, C> {
    fn do_chore(&self) {
        let chore = lock(&self.chore).take();
        chore.into_iter().for_each(|chore| chore());
    }
}

impl<C: FnOnce() + Send> Executor for Busy<'_, C> {
    fn threads(&self) -> usize {
        self.executor.threads()
    }

    fn run(&self, job: &(dyn Fn(usize) + Sync)) {
        self.executor.run(&|worker| {
            if worker == 0 {
                self.do_chore();
            }
            job(worker);
        });
    }
}

/// Calls `work` with an executor whose first worker does a `chore` before it joins the first loop that is shared out. The other
/// workers take its share meanwhile. If no loop is shared out, the chore is done afterwards.
#[inline]
#[doc(hidden)]
pub fn alongside<T>(executor: &dyn Executor, chore: impl FnOnce() + Send, work: impl FnOnce(&dyn Executor) -> T) -> T {
    let busy = Busy { executor, chore: Mutex::new(Some(chore)) };
    let result = work(&busy);
    busy.do_chore();
    result
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Pool, Serial, for_each};

    #[test]
    fn the_chore_is_done_once_however_many_loops_are_shared_out() {
        let executors: [&dyn Executor; 2] = [&Serial, &Pool::new(3).unwrap()];
        for (executor, loops) in executors.into_iter().flat_map(|executor| [0, 1, 3].map(|loops| (executor, loops))) {
            let (mut chores, mut visits) = (0, [0; 100]);
            let work = |executor: &dyn Executor| {
                for _ in 0..loops {
                    for_each(executor, &mut visits[..], 4, |_, block| block.iter_mut().for_each(|own| *own += 1));
                }
            };
            alongside(executor, || chores += 1, work);
            assert_eq!((chores, visits), (1, [loops; 100]));
        }
    }
}
