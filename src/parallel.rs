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
