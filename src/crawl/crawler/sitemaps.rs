//! Following sitemaps, and telling what a URL is when it is both listed as one and linked as a page.

use std::collections::BTreeSet;

use super::admit::Lead;
use super::{Crawler, MAX_HOPS, Task};
use crate::crawl::frontier::Place;
use crate::crawl::job::{Job, Role, UrlParts};
use crate::crawl::ledger::{Event, State};
use crate::crawl::sitemap::Sitemap;
use crate::error::Result;
use crate::ingest::address;

/// What is known of a URL that was named as a sitemap. It is read as one first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Listing {
    Unlinked,
    /// A page links to it too.
    Linked,
    /// It was no sitemap, and no page links to it so far.
    Refuted,
    /// It was no sitemap, and is now a page like any other.
    Page,
}

impl Crawler<'_> {
    fn wants_sitemaps(&self) -> bool {
        self.task == Task::Crawl && self.plan.options.sitemaps && self.plan.options.depth > 0
    }

    /// Reads the seeds' robots.txt files though no page is waiting, for the sitemaps that they may name.
    pub(super) fn look_for_sitemaps(&mut self) -> Result<()> {
        if !self.wants_sitemaps() {
            return Ok(());
        }
        let roots = self.plan.roots.iter().chain(&self.plan.landings);
        let origins: BTreeSet<&str> = roots.map(|root| UrlParts::of(root).origin).collect();
        origins.into_iter().try_for_each(|origin| self.frontier.add(self.manners.ask(origin), Place::Back))
    }

    /// Takes in the sitemaps that an origin's robots.txt names.
    pub(super) fn learn_sitemaps(&mut self, origin: &str, sitemaps: Vec<String>) -> Result<()> {
        if self.wants_sitemaps() && !sitemaps.is_empty() {
            self.sitemaps.insert(origin.to_owned(), sitemaps);
        }
        self.queue_sitemaps(origin)
    }

    /// Queues the sitemaps that an origin has named, once it is in the scope.
    pub(super) fn queue_sitemaps(&mut self, origin: &str) -> Result<()> {
        if self.scope.judge_host(origin).is_ok()
            && let Some(sitemaps) = self.sitemaps.remove(origin)
        {
            self.meet_listed(origin, &sitemaps, Lead::new("", Role::Sitemap, 1))?;
        }
        Ok(())
    }

    pub(super) fn accept_sitemap(&mut self, job: &Job, status: u16, sitemap: &Sitemap) -> Result<Event> {
        if !sitemap.is_index {
            self.meet_listed(&job.url, &sitemap.urls, Lead::new("", Role::Page, 1))?;
        } else if job.hops < MAX_HOPS {
            // Its depth tells a seed's sitemaps from those of robots.txt.
            let lead = Lead { hops: job.hops + 1, ..Lead::new("", Role::Sitemap, job.depth.min(1)) };
            self.meet_listed(&job.url, &sitemap.urls, lead)?;
        }
        Ok(Event::Sitemap { status, urls: sitemap.urls.len() })
    }

    /// Meets each URL that the file at `base` lists, in the manner of `like`.
    fn meet_listed(&mut self, base: &str, listed: &[String], like: Lead<'_>) -> Result<()> {
        let base = url::Url::parse(base).ok();
        listed.iter().try_for_each(|text| match address::resolve(base.as_ref(), text) {
            Ok(url) => self.meet(Lead { url: url.as_str(), ..like }),
            Err(cause) => self.note_bad_link(text, cause, like.depth),
        })
    }

    /// Whether it is named as a sitemap, and has been found to be none.
    pub(super) fn is_refuted(&self, lead: Lead<'_>) -> bool {
        lead.role == Role::Sitemap && self.listings.get(lead.url).is_some_and(|listing| !listing.is_unread())
    }

    /// Notes the role in which a URL is met. True if it has been dealt with in the other role only.
    pub(super) fn changes_role(&mut self, lead: Lead<'_>) -> bool {
        match (lead.role, self.listings.get_mut(lead.url)) {
            (Role::Sitemap, None) => {
                let state = self.seen.state(lead.url);
                let listing = if state == Some(State::Queued) { Listing::Linked } else { Listing::Unlinked };
                self.listings.insert(lead.url.to_owned(), listing);
                matches!(state, Some(State::Spent | State::Filtered(_)))
            }
            (Role::Page | Role::Seed, Some(listing)) if !lead.nofollow => {
                let was = *listing;
                *listing = if was.is_unread() { Listing::Linked } else { Listing::Page };
                was == Listing::Refuted
            }
            _ => false,
        }
    }

    /// The role in which a job is requested.
    pub(super) fn role_of(&self, job: &Job) -> Role {
        match (job.role, self.listings.get(&job.url)) {
            (Role::Page, Some(listing)) if listing.is_unread() => Role::Sitemap,
            // A place in line that it had before it was read.
            (Role::Sitemap, Some(Listing::Page)) => Role::Page,
            (role, _) => role,
        }
    }

    /// Notes that a URL is no sitemap. True if it is wanted as a page.
    pub(super) fn refute_sitemap(&mut self, url: &str) -> bool {
        let is_linked = self.listings.get(url) == Some(&Listing::Linked);
        self.listings.insert(url.to_owned(), if is_linked { Listing::Page } else { Listing::Refuted });
        is_linked
    }
}

impl Listing {
    fn is_unread(self) -> bool {
        matches!(self, Self::Unlinked | Self::Linked)
    }
}
