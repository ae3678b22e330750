//! Independent runs, on all cores. A page's module has one thread, and spreads them over workers.

#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn map<T: Sync, R: Send>(items: &[T], each: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    use rayon::prelude::*;
    items.par_iter().map(each).collect()
}

#[cfg(target_arch = "wasm32")]
pub(crate) fn map<T, R>(items: &[T], each: impl Fn(&T) -> R) -> Vec<R> {
    items.iter().map(each).collect()
}

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use rayon::join;

#[cfg(target_arch = "wasm32")]
pub(crate) fn join<A, B>(one: impl FnOnce() -> A, other: impl FnOnce() -> B) -> (A, B) {
    (one(), other())
}

/// Takes the results of `work` on each item, in order. Items are made and results taken on this
/// thread, while the other cores work a few items ahead.
pub(crate) fn in_order<T: Send, R: Send, E>(
    mut next: impl FnMut() -> Result<Option<T>, E>,
    work: impl Fn(T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    // Many logs are read side by side, and a thread of the pool must not wait for the pool.
    #[cfg(not(target_arch = "wasm32"))]
    if rayon::current_thread_index().is_none() {
        const AHEAD: usize = 4;
        return rayon::in_place_scope_fifo(|scope| {
            let (mut results, work) = (std::collections::VecDeque::new(), &work);
            let wait = |it: std::sync::mpsc::Receiver<R>| it.recv().expect("the work is done");
            while let Some(item) = next()? {
                let (sender, result) = std::sync::mpsc::channel();
                scope.spawn_fifo(move |_| drop(sender.send(work(item))));
                results.push_back(result);
                results
                    .drain(..results.len().saturating_sub(AHEAD))
                    .map(wait)
                    .try_for_each(&mut take)?;
            }
            results.into_iter().map(wait).try_for_each(take)
        });
    }
    while let Some(item) = next()? {
        take(work(item))?;
    }
    Ok(())
}
