//! When each host may next be contacted. The whole process shares this, so a host gets its rest whichever
//! command or index asks for it.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use super::ledger::Checkpoint;
use super::store::Attachments;
use crate::error::Result;

/// By host, in milliseconds since 1970.
static RESTS: Mutex<BTreeMap<String, u64>> = Mutex::new(BTreeMap::new());

/// Takes in the rests that another process left in an index.
pub(crate) fn recall_rests(saved: &dyn Attachments) -> Result<()> {
    remember(Checkpoint::load(saved)?.rests);
    Ok(())
}

pub(super) fn remember(more: impl IntoIterator<Item = (String, u64)>) {
    let (mut rests, now) = (rests(), unix_millis());
    for (host, until) in more {
        rests.entry(host).and_modify(|known| *known = until.max(*known)).or_insert(until);
    }
    rests.retain(|_, until| *until > now);
}

/// How long each host has still to rest.
pub(super) fn pending() -> BTreeMap<String, Duration> {
    let now = unix_millis();
    let left = |until: &u64| Duration::from_millis(until.saturating_sub(now));
    rests().iter().map(|(host, until)| (host.clone(), left(until))).collect()
}

/// When a rest that starts now is over, rounded up.
pub(super) fn end_of(rest: Duration) -> u64 {
    unix_millis().saturating_add(rest.as_millis() as u64 + 2)
}

pub(super) fn unix_millis() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

fn rests() -> MutexGuard<'static, BTreeMap<String, u64>> {
    RESTS.lock().unwrap_or_else(PoisonError::into_inner)
}
