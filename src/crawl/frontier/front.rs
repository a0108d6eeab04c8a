//! Front queues: one for each level of priority.

use std::collections::BTreeMap;
use std::io;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::spill::{Spill, SpillQueue};
use crate::crawl::job::{Job, UrlParts};

/// A priority. Level 0 is the most urgent.
pub(crate) type Level = u8;

/// A biased draw passes over each queue once in this many times.
pub(super) const PASS_ONE_IN: u64 = 32;

/// How the next front queue is chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Draw {
    /// Always the most urgent.
    Strict,
    /// Mostly the most urgent, so that the others are not starved.
    Biased,
}

#[derive(Default)]
pub(super) struct FrontQueues(BTreeMap<Level, SpillQueue>);

impl FrontQueues {
    pub(super) fn best_level(&self) -> Option<Level> {
        self.0.keys().next().copied()
    }

    pub(super) fn push(&mut self, job: &Job, level: Level, spill: &mut Spill) -> io::Result<()> {
        self.0.entry(level).or_default().push(&job.to_bytes(), spill)
    }

    pub(super) fn draw(&mut self, draw: Draw, spill: &mut Spill) -> io::Result<Option<(Job, Level)>> {
        let mut queues = self.0.iter_mut();
        let Some((mut level, mut queue)) = queues.next() else { return Ok(None) };
        if draw == Draw::Biased {
            for (lower_level, lower) in queues {
                if !passes_over(queue.peek(spill)?, lower.peek(spill)?) {
                    break;
                }
                (level, queue) = (lower_level, lower);
            }
        }
        let level = *level;
        let job = queue.pop(spill)?.and_then(Job::from_bytes).ok_or(io::ErrorKind::InvalidData)?;
        if queue.is_empty() {
            self.0.remove(&level);
        }
        Ok(Some((job, level)))
    }
}

/// The dice are the two queues' heads, so a resumed crawl draws as an unbroken one does. They leave out
/// scheme and port, so a site gives the same pages under a limit wherever it is served.
fn passes_over(urgent: Option<&[u8]>, lesser: Option<&[u8]>) -> bool {
    let urls = [urgent, lesser].into_iter().filter_map(|head| Job::url_in(head?)).map(UrlParts::of);
    let pieces = urls.flat_map(|url| [url.host, url.path, url.query]);
    pieces.fold(0, |seed, piece| xxh3_64_with_seed(piece.as_bytes(), seed)).is_multiple_of(PASS_ONE_IN)
}
