//! The Mercator frontier: what to fetch next, and when.
//!
//! Jobs enter the front queues, by priority. A bounded table gives hosts a back queue each, and a heap
//! says when each may next be contacted. A back queue takes one job at a time from the front: the rest
//! of its host's jobs wait in a share of the front queues, so priority holds even with a single host.
//!
//! The frontier reads no clock. Times are durations since any fixed moment.

mod front;
mod spill;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::io;
use std::time::Duration;

use foldhash::HashMap;

use super::job::Job;
use crate::error::{Error, Result};
use front::FrontQueues;
pub(crate) use front::{Draw, Level};
pub(crate) use spill::{Spill, SpillQueue};

/// Where a job joins the frontier.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Front(Level),
    /// Straight into its host's back queue: it carries on work that has begun.
    Back,
}

/// The sole right to contact a host. It ends with `acknowledge` or `delay`.
#[derive(Debug)]
#[must_use]
pub(crate) struct Lease {
    pub job: Job,
}

/// What the frontier has to offer at some moment.
#[derive(Debug)]
pub(crate) enum Offer<'a> {
    Lease(Lease),
    /// Every host with work is resting or leased, and this one is the first to wake.
    Resting {
        host: &'a str,
        until: Duration,
    },
    /// Nothing, until a lease ends or a job is added.
    Nothing,
}

#[derive(Default)]
struct Host {
    back: VecDeque<Job>,
    front: FrontQueues,
    /// It has no work and no lease. It keeps its place only until its rest is over.
    idle_until: Option<Duration>,
}

/// Hosts that are due take turns by their most urgent job, then in order of arrival.
type Turn = (Option<Level>, u64, String);

pub(crate) struct Frontier {
    draw: Draw,
    max_hosts: usize,
    spill: Spill,
    /// Jobs that have not yet been routed to a host.
    front: FrontQueues,
    hosts: HashMap<String, Host>,
    resting: BinaryHeap<Reverse<(Duration, String)>>,
    idle: BinaryHeap<Reverse<(Duration, String)>>,
    due: BinaryHeap<Reverse<Turn>>,
    turns: u64,
}

impl Host {
    fn has_work(&self) -> bool {
        !self.back.is_empty() || self.front.best_level().is_some()
    }
}

impl Frontier {
    pub(crate) fn new(draw: Draw, max_hosts: usize) -> Self {
        Self {
            draw,
            max_hosts,
            spill: Spill::default(),
            front: FrontQueues::default(),
            hosts: HashMap::default(),
            resting: BinaryHeap::new(),
            idle: BinaryHeap::new(),
            due: BinaryHeap::new(),
            turns: 0,
        }
    }

    pub(crate) fn add(&mut self, job: Job, place: Place) -> Result<()> {
        match place {
            Place::Front(level) if self.is_crowded() => self.front.push(&job, level, &mut self.spill),
            _ => self.route(job, place),
        }
        .map_err(spill_error)
    }

    /// Offers a job whose host is neither leased nor resting at `now`.
    pub(crate) fn lease(&mut self, now: Duration) -> Result<Offer<'_>> {
        self.try_lease(now).map_err(spill_error)
    }

    /// Ends a lease whose job is done. The host rests until the given time.
    pub(crate) fn acknowledge(&mut self, lease: Lease, until: Duration) {
        self.rest(lease.job.host().to_owned(), until);
    }

    /// Ends a lease whose job is still to do. The host rests until the given time.
    pub(crate) fn delay(&mut self, lease: Lease, until: Duration) {
        let name = lease.job.host().to_owned();
        self.hosts.entry(name.clone()).or_default().back.push_back(lease.job);
        self.rest(name, until);
    }

    fn is_crowded(&self) -> bool {
        self.hosts.len() >= self.max_hosts || self.front.best_level().is_some()
    }

    fn rest(&mut self, name: String, until: Duration) {
        let host = self.hosts.entry(name.clone()).or_default();
        if host.has_work() {
            self.resting.push(Reverse((until, name)));
        } else {
            host.idle_until = Some(until);
            self.idle.push(Reverse((until, name)));
        }
    }

    fn route(&mut self, job: Job, place: Place) -> io::Result<()> {
        let name = job.host();
        let newcomer = || Host { idle_until: Some(Duration::ZERO), ..Host::default() };
        let host = self.hosts.entry(name.to_owned()).or_insert_with(newcomer);
        if let Some(until) = host.idle_until.take() {
            self.resting.push(Reverse((until, name.to_owned())));
        }
        match place {
            Place::Front(level) => host.front.push(&job, level, &mut self.spill)?,
            Place::Back => host.back.push_back(job),
        }
        Ok(())
    }

    /// Gives the places of idle, rested hosts to those that wait in the front queues.
    fn refill(&mut self, now: Duration) -> io::Result<()> {
        while let Some((until, name)) = pop_elapsed(&mut self.idle, now) {
            if self.hosts.get(&name).is_some_and(|host| host.idle_until == Some(until)) {
                self.hosts.remove(&name);
            }
        }
        while self.hosts.len() < self.max_hosts
            && let Some((job, level)) = self.front.draw(self.draw, &mut self.spill)?
        {
            self.route(job, Place::Front(level))?;
        }
        Ok(())
    }

    fn try_lease(&mut self, now: Duration) -> io::Result<Offer<'_>> {
        self.refill(now)?;
        while let Some((_, name)) = pop_elapsed(&mut self.resting, now) {
            let host = &self.hosts[&name];
            let level = if host.back.is_empty() { host.front.best_level() } else { None };
            self.turns += 1;
            self.due.push(Reverse((level, self.turns, name)));
        }
        if let Some(Reverse((_, _, name))) = self.due.pop() {
            let host = self.hosts.entry(name).or_default();
            if host.back.is_empty() {
                host.back.extend(host.front.draw(self.draw, &mut self.spill)?.map(|(job, _)| job));
            }
            return Ok(host.back.pop_front().map_or(Offer::Nothing, |job| Offer::Lease(Lease { job })));
        }
        // An idle host is worth waiting for only if another wants its place.
        let vacating = self.idle.peek().filter(|_| self.front.best_level().is_some());
        let Some(Reverse((until, host))) = self.resting.peek().max(vacating) else {
            return Ok(Offer::Nothing);
        };
        Ok(Offer::Resting { host, until: *until })
    }
}

fn pop_elapsed(
    heap: &mut BinaryHeap<Reverse<(Duration, String)>>,
    now: Duration,
) -> Option<(Duration, String)> {
    let Reverse((until, _)) = heap.peek()?;
    if *until <= now { heap.pop().map(|Reverse(entry)| entry) } else { None }
}

pub(crate) fn spill_error(cause: io::Error) -> Error {
    Error::io("keep the crawl's queues in", &std::env::temp_dir(), &cause)
        .with_help("set TMPDIR to a folder with free space")
}
