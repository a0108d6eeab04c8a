//! From a lease to a request, unless something stands in its way.

use std::time::Duration;

use url::Url;

use super::Crawler;
use crate::crawl::frontier::{Lease, Place};
use crate::crawl::job::{Job, Role};
use crate::crawl::ledger::{Event, State, Validators};
use crate::crawl::manners::{Clearance, Parking};
use crate::error::Result;

impl Crawler<'_> {
    pub(super) fn dispatch(&mut self, lease: Lease, now: Duration) -> Result<()> {
        let job = &lease.job;
        let Some(url) = Url::parse(&job.url).ok().filter(|_| self.is_wanted(job)) else {
            self.frontier.acknowledge(lease, now);
            return Ok(());
        };
        match self.manners.clear(job, &url, now) {
            Clearance::Granted => return self.start_visit(lease, url),
            Clearance::NotBefore(time) => self.frontier.delay(lease, time),
            Clearance::Ask(robots) => {
                self.frontier.add(robots, Place::Back)?;
                self.frontier.delay(lease, now);
            }
            Clearance::Barred(reason) => {
                self.bar(job, reason)?;
                self.frontier.acknowledge(lease, now);
            }
            Clearance::Parked(parking) => {
                self.set_aside(job, parking)?;
                self.frontier.acknowledge(lease, now);
            }
        }
        Ok(())
    }

    /// A URL that was moved up leaves a stale job behind, and past the limit only checks go on.
    fn is_wanted(&self, job: &Job) -> bool {
        match job.role {
            Role::Robots | Role::Refresh => true,
            Role::Seed | Role::Page | Role::Sitemap if self.room() == 0 => false,
            // A detour that is being asked for again.
            Role::Seed if self.seen.state(&job.url) == Some(State::Redirect) => {
                !self.redirects.contains_key(&job.url)
            }
            _ => self.seen.state(&job.url) == Some(State::Queued),
        }
    }

    fn start_visit(&mut self, mut lease: Lease, url: Url) -> Result<()> {
        lease.job.role = self.role_of(&lease.job);
        let role = lease.job.role;
        let stored = match (role, self.retagged.get(&lease.job.url)) {
            _ if self.rereads => Validators::default(),
            (Role::Refresh, Some(newer)) => newer.clone(),
            (Role::Refresh, None) => self.store.document(&lease.job.url)?.unwrap_or_default().meta.into(),
            _ => Validators::default(),
        };
        self.flights.push((lease.job.host().to_owned(), matches!(role, Role::Seed | Role::Page)));
        let (visit, home) = (self.visitor.clone().visit(url, role, stored), self.home.clone());
        // Nobody is home once the crawl has stopped, and then the URL simply stays queued.
        self.runtime.spawn(async move { home.send((lease, visit.await)).is_ok() });
        Ok(())
    }

    /// Deals with a job that robots.txt or the address guard forbids.
    pub(super) fn bar(&mut self, job: &Job, reason: String) -> Result<()> {
        match &job.rules_for {
            Some(origin) if origin == job.origin() => self.manners.forbid(origin, reason),
            Some(_) => self.set_aside(job, Parking { reason, dead: false })?,
            None => self.conclude(job, Event::Blocked { reason })?,
        }
        Ok(())
    }

    /// Deals with a job whose origin is parked. As a rule it stays queued, for another run.
    pub(super) fn set_aside(&mut self, job: &Job, Parking { reason, dead }: Parking) -> Result<()> {
        match (&job.rules_for, job.role) {
            (Some(origin), _) => {
                let reason = format!("its robots.txt cannot be read, so nothing may be fetched: {reason}");
                self.manners.park(origin, Parking { reason, dead });
                Ok(())
            }
            (None, Role::Refresh) => {
                self.conclude(job, Event::Failed { status: None, reason, lasting: false })
            }
            (None, Role::Check) if dead => {
                self.conclude(job, Event::Failed { status: None, reason, lasting: false })
            }
            (None, _) => Ok(()),
        }
    }
}
