//! What an answer means for the index, the frontier and the journal.

use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::HeaderMap;

use super::admit::Lead;
use super::restore::Occasion;
use super::sitemaps::Listing;
use super::{Crawler, MAX_HOPS, Task};
use crate::crawl::contents::Original;
use crate::crawl::frontier::{Lease, Place};
use crate::crawl::job::{Depth, Job, Role, UrlParts};
use crate::crawl::ledger::{Event, Filter, State, Validators};
use crate::crawl::manners::Sequel;
use crate::crawl::net::{Cause, Failure, Response};
use crate::crawl::robots::{self, Robots};
use crate::crawl::visit::{Content, Reading, Visit};
use crate::error::Result;
use crate::ingest::address::BadUrl;
use crate::ingest::warc::{Exchange, Verdict};

pub(super) fn is_permanent(redirect: u16) -> bool {
    matches!(redirect, 301 | 308)
}

impl Crawler<'_> {
    pub(super) fn settle(&mut self, mut lease: Lease, visit: Visit) -> Result<()> {
        let job = &mut lease.job;
        self.flights.retain(|(host, _)| host != job.host());
        // A nearer link to it may have been met while it waited.
        job.depth = self.seen.get(&job.url).map_or(job.depth, |seen| seen.depth);
        let ended = visit.ended.saturating_duration_since(self.started);
        let answer = visit.answer.as_ref().map(|(response, _)| response);
        let sequel = self.manners.after(job, answer, ended, visit.took);
        let retries = matches!(sequel, Sequel::Retry);
        // A parked host's jobs are set aside at once, however long it has asked to rest.
        let until =
            if matches!(sequel, Sequel::Park(_)) { ended } else { self.manners.not_before(job.host()) };

        match (sequel, visit.answer) {
            (Sequel::Settle, Ok((response, content))) => self.accept(job, &response, content, ended)?,
            (Sequel::Settle, Err(Failure { cause: Cause::Forbidden, reason })) => self.bar(job, reason)?,
            (Sequel::Settle, Err(Failure { reason, .. })) => {
                self.conclude(job, Event::Failed { status: None, reason, lasting: false })?;
            }
            (sequel, answer) => {
                if let Ok((response, _)) = answer {
                    self.archive(job, &response, Verdict::NotIndexed)?;
                }
                if let Sequel::Park(parking) = sequel {
                    self.manners.park(job.origin(), parking.clone());
                    self.set_aside(job, parking)?;
                }
            }
        }
        if retries {
            job.attempts += 1;
            self.frontier.delay(lease, until);
        } else {
            self.frontier.acknowledge(lease, until);
        }
        Ok(())
    }

    /// Writes down the end of a job. A refresh that went wrong leaves the stored page as it is.
    pub(super) fn conclude(&mut self, job: &Job, event: Event) -> Result<()> {
        if job.role == Role::Refresh && matches!(event, Event::Failed { .. } | Event::Blocked { .. }) {
            self.report.count(&job.url, &event);
            return Ok(());
        }
        if job.role == Role::Seed
            && matches!(event, Event::Failed { .. } | Event::Blocked { .. } | Event::Skipped { .. })
        {
            self.report.barren_seed.get_or_insert_with(|| format!("{}: {}", job.url, event.reason()));
        }
        self.record(&job.url, job.depth, event)
    }

    fn accept(&mut self, job: &Job, response: &Response, content: Content, ended: Duration) -> Result<()> {
        if let Some(origin) = &job.rules_for {
            self.archive(job, response, Verdict::NotIndexed)?;
            return self.accept_robots(job, origin, response, content, ended);
        }
        if job.role == Role::Sitemap && matches!(content, Content::Faulty(_)) && self.refute_sitemap(&job.url)
        {
            self.archive(job, response, Verdict::NotIndexed)?;
            return self.admit(Lead::new(&job.url, Role::Page, job.depth));
        }
        self.report.fetched += u64::from(job.role != Role::Sitemap);
        let event = self.interpret(job, response, content)?;
        let verdict = match &event {
            Some(Event::Indexed { .. }) => Verdict::Indexed,
            Some(Event::Duplicate { of, .. }) => Verdict::SameAs(of),
            None if response.status.is_success() => Verdict::Indexed,
            _ => Verdict::NotIndexed,
        };
        self.archive(job, response, verdict)?;
        let Some(event) = event else {
            self.report.unchanged += 1;
            return Ok(());
        };
        let is_gone = matches!(response.status, StatusCode::NOT_FOUND | StatusCode::GONE);
        if job.role == Role::Refresh
            && (is_gone || !matches!(event, Event::Indexed { .. } | Event::Failed { .. }))
        {
            self.report.deleted += 1;
            self.loose_ends.content_changed = true;
            self.withdraw(&job.url)?;
            return self.record(&job.url, job.depth, event);
        }
        self.conclude(job, event)
    }

    /// Acts on a response, and gives its outcome: none, if a stored page has not changed.
    fn interpret(&mut self, job: &Job, response: &Response, content: Content) -> Result<Option<Event>> {
        let status = response.status.as_u16();
        let failure = |reason, lasting| Event::Failed { status: Some(status), reason, lasting };
        if job.role == Role::Seed && response.status.is_success() {
            self.land(&job.url);
            self.queue_sitemaps(job.origin())?;
        }
        Ok(Some(match content {
            Content::Page(reading) => return self.accept_page(job, status, *reading),
            Content::Sitemap(sitemap) => self.accept_sitemap(job, status, &sitemap)?,
            Content::Foreign(reason) if job.role != Role::Refresh => Event::Skipped { status, reason },
            Content::Foreign(reason) | Content::Faulty(reason) => failure(reason, false),
            _ if response.status.is_success() => Event::Checked { status },
            _ if response.status == StatusCode::NOT_MODIFIED && job.role == Role::Refresh => return Ok(None),
            _ if response.is_redirect() => match self.redirect_target(job, response) {
                Ok(to) => self.accept_redirect(job, status, to)?,
                Err(reason) if self.task == Task::Refresh => {
                    self.abandon_move(job, response, failure(reason, false))?
                }
                Err(reason) => failure(reason, true),
            },
            // A password, a rest or a repair may help with these.
            _ => failure(response.status_line(), !matches!(status, 401 | 403 | 407 | 408 | 429 | 500..)),
        }))
    }

    fn accept_robots(
        &mut self,
        job: &Job,
        origin: &str,
        response: &Response,
        content: Content,
        ended: Duration,
    ) -> Result<()> {
        if response.is_redirect()
            && job.hops < robots::MAX_REDIRECTS
            && let Ok(to) = response.location(&job.url)
        {
            return self
                .frontier
                .add(Job { url: to.into(), hops: job.hops + 1, attempts: 0, ..job.clone() }, Place::Back);
        }
        let mut robots = if let Content::Robots(robots) = content { robots } else { Robots::default() };
        let sitemaps = std::mem::take(&mut robots.sitemaps);
        self.manners.learn(origin, UrlParts::of(origin).host, robots, ended);
        self.learn_sitemaps(origin, sitemaps)
    }

    pub(super) fn note_bad_link(&mut self, href: &str, cause: BadUrl, depth: Depth) -> Result<()> {
        let href = &href[..href.floor_char_boundary(200)];
        if self.seen.get(href).is_some() {
            return Ok(());
        }
        self.record(href, depth, Event::Filtered { by: Filter::Malformed, reason: cause.to_string() })
    }

    /// A URL, and those that it is known to redirect to, in order.
    pub(super) fn redirect_chain<'s>(&'s self, url: &'s str) -> impl Iterator<Item = &'s str> {
        let chain = std::iter::successors(Some(url), |url| self.redirects.get(*url).map(String::as_str));
        chain.take(4 * usize::from(MAX_HOPS))
    }

    fn redirect_target(&self, job: &Job, response: &Response) -> Result<String, String> {
        let to = String::from(response.location(&job.url)?);
        if self.redirect_chain(&to).any(|url| url == job.url) {
            return Err("its redirects go round in a loop".into());
        }
        if job.hops >= MAX_HOPS {
            return Err(format!("too many redirects: over {MAX_HOPS} in a row"));
        }
        Ok(to)
    }

    fn accept_redirect(&mut self, job: &Job, status: u16, to: String) -> Result<Event> {
        let role = if matches!(job.role, Role::Seed | Role::Sitemap) { job.role } else { Role::Page };
        let lead = Lead { hops: job.hops + 1, ..Lead::new(&to, role, job.depth) };
        if job.role == Role::Refresh
            && let Some(reason) = self.reason_to_stay(status, lead)
        {
            return Ok(Event::Failed { status: Some(status), reason, lasting: false });
        }
        let state = self.seen.state(&to);
        match self.task {
            // What the target answered before the move no longer holds.
            Task::Refresh if state != Some(State::Indexed) && self.destinations.insert(to.clone()) => {
                // Another crawl may have found it, as a copy of the page that has moved.
                if state == Some(State::Duplicate) { self.enqueue(lead)? } else { self.admit(lead)? }
            }
            Task::Crawl if role == Role::Seed => self.plant(lead, Occasion::default())?,
            _ => self.meet(lead)?,
        }
        if role == Role::Sitemap && self.listings.get(&job.url) == Some(&Listing::Linked) {
            self.meet(Lead { role: Role::Page, ..lead })?;
        }
        self.redirects.insert(job.url.clone(), to.clone());
        Ok(Event::Redirect { status, to })
    }

    /// A move that leads nowhere is likely a passing slip, so the next crawl asks for each of its hops again.
    fn abandon_move(&mut self, job: &Job, response: &Response, failure: Event) -> Result<Event> {
        let mut next = response.location(&job.url).ok().map(String::from);
        while let Some((hop, to)) = next.and_then(|hop| self.redirects.remove_entry(&hop)) {
            let depth = self.seen.get(&hop).map_or(job.depth, |seen| seen.depth);
            self.record(&hop, depth, failure.clone())?;
            next = Some(to);
        }
        Ok(failure)
    }

    /// Why a stored page is kept though it redirects.
    fn reason_to_stay(&self, status: u16, target: Lead<'_>) -> Option<String> {
        let to = target.url;
        // A page that is sent to a login or a notice for now has not moved.
        if !is_permanent(status) {
            return Some(format!("it redirects for now to {to}"));
        }
        let is_lost = !matches!(self.seen.state(to), Some(State::Indexed | State::Duplicate))
            && self.screen(target) != Ok(Role::Page);
        is_lost.then(|| format!("it has moved to {to}, which this crawl's options leave out; `crawl` that"))
    }

    fn accept_page(&mut self, job: &Job, status: u16, reading: Reading) -> Result<Option<Event>> {
        let Reading { page, digest, sketch, relevance } = reading;
        if job.role == Role::Refresh && !page.noindex {
            let stored = self.store.document(&job.url)?.unwrap_or_default();
            if (&stored.html, &stored.text) == (&page.document.html, &page.document.text) {
                // Replacing the page for their sake would change its place in load order.
                let validators = Validators::from(page.document.meta);
                if validators != self.retagged.remove(&job.url).unwrap_or_else(|| stored.meta.into()) {
                    self.record(&job.url, job.depth, Event::Retagged(validators))?;
                }
                return Ok(None);
            }
            self.contents.remove(&job.url);
            self.loose_ends.content_changed = true;
        }
        let original = self.contents.original(digest);
        let near = sketch.as_ref().filter(|_| original.is_none() && job.role != Role::Refresh);
        if let Some((digest, original, similarity)) = near.and_then(|sketch| self.contents.nearest(sketch)) {
            let of = original.id.clone();
            return Ok(Some(Event::Duplicate { status, of, digest, similarity: Some(similarity) }));
        }
        let canonical = page.canonical.map(String::from);
        let original =
            original.map(|first| (first.id.clone(), first.yields_to(&job.url, canonical.as_deref())));

        self.follow(&page.document.links, &relevance, job.depth)?;
        for (href, cause) in &page.bad_links {
            self.note_bad_link(href, *cause, job.depth.saturating_add(1))?;
        }
        let duplicate = |of| Event::Duplicate { status, of, digest, similarity: None };
        match original {
            _ if page.noindex => {
                return Ok(Some(Event::Skipped { status, reason: "it says noindex".into() }));
            }
            Some((first, false)) => return Ok(Some(duplicate(first))),
            Some((first, true)) => {
                self.withdraw(&first)?;
                let depth = self.seen.get(&first).map_or(job.depth, |seen| seen.depth);
                self.record(&first, depth, duplicate(job.url.clone()))?;
            }
            None if job.role == Role::Refresh => self.report.replaced += 1,
            None => self.report.indexed += 1,
        }
        page.concerns.iter().for_each(|concern| self.report.count_concern(&job.url, *concern));
        self.contents.insert(digest, Original { id: job.url.clone(), canonical: canonical.clone() }, sketch);
        self.unstored_bytes += page.document.weight();
        self.unstored.push(page.document);
        Ok(Some(Event::Indexed { status, digest, canonical }))
    }

    fn withdraw(&mut self, id: &str) -> Result<()> {
        self.store_documents()?;
        self.contents.remove(id);
        self.store.delete(id)
    }

    fn archive(&mut self, job: &Job, response: &Response, verdict: Verdict<'_>) -> Result<()> {
        let Some(archive) = &mut self.archive else { return Ok(()) };
        let pairs = |headers: &HeaderMap| -> Vec<(String, String)> {
            let lossy = |value: &[u8]| String::from_utf8_lossy(value).into_owned();
            headers.iter().map(|(name, value)| (name.to_string(), lossy(value.as_bytes()))).collect()
        };
        archive.write(&Exchange {
            url: &job.url,
            request_headers: &pairs(&response.sent),
            status: response.status.as_u16(),
            response_headers: &pairs(&response.headers),
            body: &response.body,
            truncated: response.truncated,
            verdict,
        })
    }
}
