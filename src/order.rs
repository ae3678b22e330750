//! Sorting that shares one copy of the algorithm. The standard sorts are compiled anew for each
//! type and key, which would make up a tenth of what the page downloads.

use std::collections::BTreeSet;

/// Equal items keep their order.
pub(crate) fn sort_by_key<T>(items: &mut Vec<T>, key: impl Fn(&T) -> u64) {
    let mut keys: Vec<(u64, usize)> = items.iter().map(key).zip(0..).collect();
    keys.sort_unstable();
    let mut unsorted: Vec<Option<T>> = items.drain(..).map(Some).collect();
    items.extend(keys.iter().filter_map(|&(_, place)| unsorted[place].take()));
}

/// The `count` items with the greatest keys, in their own order. Of equals, the first are kept.
pub(crate) fn greatest<T>(
    items: impl IntoIterator<Item = T>,
    count: usize,
    key: impl Fn(&T) -> f64,
) -> Vec<T> {
    let mut placed: Vec<_> = items.into_iter().zip(0..).collect();
    sort_by_key(&mut placed, |(item, _)| falling(key(item)));
    placed.truncate(count);
    sort_by_key(&mut placed, |(_, place)| *place);
    placed.into_iter().map(|(item, _)| item).collect()
}

/// A key that rises with the number.
pub(crate) fn rising(number: f64) -> u64 {
    if number.is_sign_negative() { !number.to_bits() } else { number.to_bits() | 1 << 63 }
}

pub(crate) fn falling(number: f64) -> u64 {
    !rising(number)
}

/// As `collect`, which would sort.
pub(crate) fn set_of<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeSet<T> {
    let mut set = BTreeSet::new();
    set.extend(items);
    set
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_either_sign_sort_and_ties_keep_their_order() {
        let mut items =
            vec![(2.0, 'a'), (-1.0, 'b'), (f64::INFINITY, 'c'), (2.0, 'd'), (-3.0, 'e')];
        sort_by_key(&mut items, |item| rising(item.0));
        assert_eq!(items.iter().map(|item| item.1).collect::<String>(), "ebadc");
        sort_by_key(&mut items, |item| falling(item.0));
        assert_eq!(items.iter().map(|item| item.1).collect::<String>(), "cadbe");
    }
}
