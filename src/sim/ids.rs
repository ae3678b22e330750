//! Numbers that name things, each with a type of its own so that one is never taken for another.

use std::ops::{Index, IndexMut};

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(super) struct $id(pub u32);

        impl Id for $id {
            fn numbered(number: u32) -> Self {
                Self(number)
            }

            fn number(self) -> u32 {
                self.0
            }
        }

        impl<T> Index<$id> for Vec<T> {
            type Output = T;

            #[inline]
            fn index(&self, id: $id) -> &T {
                &self[id.place()]
            }
        }

        impl<T> IndexMut<$id> for Vec<T> {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut T {
                &mut self[id.place()]
            }
        }
    )*};
}

ids! {
    /// In order of arrival.
    JobId,
    MachineId,
    /// Room for one worker on a machine. In a pool, one job's worker follows another's in it.
    SeatId,
    /// One job's worker, in the order of its grants.
    WorkerId,
    /// In the order written, with loops expanded.
    RoundId,
    /// One thread of one worker, and so the identity of the attempt that is running there.
    Slot,
}

pub(super) trait Id: Copy + Ord {
    fn numbered(number: u32) -> Self;

    fn number(self) -> u32;

    /// The one at this place in a list.
    fn at(place: usize) -> Self {
        Self::numbered(place as u32)
    }

    fn place(self) -> usize {
        self.number() as usize
    }

    fn next(self) -> Self {
        Self::numbered(self.number() + 1)
    }
}

/// The item for `id`, after growing the list to hold it. Workers appear as a run goes on.
#[inline]
pub(super) fn entry<T: Default>(items: &mut Vec<T>, id: impl Id) -> &mut T {
    if id.place() >= items.len() {
        items.resize_with(id.place() + 1, T::default);
    }
    &mut items[id.place()]
}
