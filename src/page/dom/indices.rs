//! A task's element indices: one counter for all its tabs, frames and documents, and the latest snapshot.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;

use super::{Extent, frames::Route};

/// More than one document can number in a snapshot.
const RESERVED: u64 = 10_000_000;
/// Beyond this, the oldest indices inside frames turn stale.
const MAX_FRAME_RANGES: usize = 20_000;

#[derive(Default)]
pub struct Indices(Mutex<Numbering>);

#[derive(Default)]
struct Numbering {
    next: u64,
    /// By first index: where each range ends, and its frame. Every other index belongs to a top document.
    in_frames: BTreeMap<u64, (u64, Route)>,
    version: u64,
    latest: Option<Baseline>,
}

/// What the next diff compares with.
#[derive(Clone)]
pub(super) struct Baseline {
    pub extent: Extent,
    pub text: Arc<str>,
}

impl Indices {
    /// The number of snapshots so far.
    pub fn version(&self) -> u64 {
        self.0.lock().version
    }

    /// The extent of the latest snapshot.
    pub fn latest_extent(&self) -> Option<Extent> {
        self.0.lock().latest.as_ref().map(|latest| latest.extent.clone())
    }

    /// The first index that a document may hand out. If its answer is lost, so are the numbers it may have used.
    pub(super) fn reserve(&self) -> u64 {
        let mut state = self.0.lock();
        state.next += RESERVED;
        state.next - RESERVED
    }

    /// Records what a document used of a reservation, and takes back the rest.
    pub(super) fn commit(&self, first: u64, next: u64, route: &Route) {
        let mut state = self.0.lock();
        // The answer comes from the page's own world.
        let next = next.clamp(first, first + RESERVED);
        if state.next == first + RESERVED {
            state.next = next;
        }
        if next > first && !route.is_top() {
            state.in_frames.insert(first, (next, route.clone()));
        }
        if state.in_frames.len() > MAX_FRAME_RANGES {
            state.in_frames.pop_first();
        }
    }

    /// The way to the frame that an index belongs to; `None` if it was never handed out.
    pub(super) fn route_of(&self, index: u64) -> Option<Route> {
        let state = self.0.lock();
        let range = state.in_frames.range(..=index).next_back().filter(|(_, (end, _))| index < *end);
        (index < state.next).then(|| range.map(|(_, (_, route))| route.clone()).unwrap_or_default())
    }

    /// Makes a snapshot the latest, and gives its version and the one before it.
    pub(super) fn record(&self, baseline: Baseline) -> (u64, Option<Baseline>) {
        let mut state = self.0.lock();
        state.version += 1;
        (state.version, state.latest.replace(baseline))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::backend::FrameId;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_index_is_handed_out_twice_even_when_answers_are_lost(
            snapshots in prop::collection::vec((0u64..50, any::<bool>(), any::<bool>()), 0..20),
        ) {
            let (indices, mut used_up_to, mut owners) = (Indices::default(), 0, Vec::new());
            for (handle, (count, answered, in_frame)) in (0..).zip(snapshots) {
                let first = indices.reserve();
                prop_assert!(first >= used_up_to);
                used_up_to = first + count;
                let route = if in_frame { Route::default().enter(handle, FrameId::top(&"w".into())) } else { Route::default() };
                if answered {
                    indices.commit(first, used_up_to, &route);
                    owners.extend((first..used_up_to).map(|index| (index, route.clone())));
                }
            }
            for (index, route) in owners {
                prop_assert_eq!(indices.route_of(index), Some(route));
            }
        }
    }
}
