//! What becomes of a URL when it is met: the seen test, the filters and the queue.

use super::{Crawler, Task};
use crate::crawl::frontier::{Level, Place};
use crate::crawl::job::{Depth, Job, Role};
use crate::crawl::ledger::{Event, Filter, Seen, Sighting, State};
use crate::crawl::options::External;
use crate::crawl::priority::Promise;
use crate::crawl::scope::{Rejection, Scope};
use crate::crawl::traps;
use crate::error::Result;
use crate::ingest::Links;

/// A URL as it is met.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lead<'a> {
    pub url: &'a str,
    pub role: Role,
    pub depth: Depth,
    pub hops: u8,
    pub nofollow: bool,
    pub relevance: f32,
}

impl<'a> Lead<'a> {
    pub(super) fn new(url: &'a str, role: Role, depth: Depth) -> Self {
        Self { url, role, depth, hops: 0, nofollow: false, relevance: 0.0 }
    }

    /// A redirect's next hop does not wait in line again.
    pub(super) fn place(&self, level: Level) -> Place {
        if self.hops > 0 && self.role != Role::Sitemap { Place::Back } else { Place::Front(level) }
    }
}

/// What has happened that may change the fate of URLs that were already decided.
#[derive(Debug, Default)]
pub(super) struct LooseEnds {
    pub scope_widened: bool,
    /// A page that was fetched has turned out to be nearer to a seed.
    pub page_closer: bool,
    /// A page has changed or gone, so its duplicates may no longer be.
    pub content_changed: bool,
}

impl LooseEnds {
    pub(super) fn matter(&self, seen: &Seen) -> bool {
        self.scope_widened || self.content_changed || self.page_closer && seen.too_deep() > 0
    }
}

impl Crawler<'_> {
    /// Meets the links of a page at `depth`. `relevance` has a figure for each, or none.
    pub(super) fn follow(&mut self, links: &Links, relevance: &[f32], depth: Depth) -> Result<()> {
        // A page votes once for each target, however often it links to it.
        let mut voted = foldhash::HashSet::default();
        let counts_votes = self.prioritizer.counts_inlinks();
        let mut followed = vec![false; links.targets().len()];
        for (place, (target, link)) in links.numbered().enumerate() {
            // A second link to a target can differ only in relevance.
            let is_repeat = followed[target] && relevance.is_empty();
            if link.to.is_empty() || is_repeat || counts_votes && !link.nofollow && !voted.insert(link.to) {
                continue;
            }
            followed[target] |= !link.nofollow;
            let relevance = relevance.get(place).copied().unwrap_or(0.0);
            let lead = Lead::new(link.to, Role::Page, depth.saturating_add(1));
            self.meet(Lead { nofollow: link.nofollow, relevance, ..lead })?;
        }
        Ok(())
    }

    pub(super) fn meet(&mut self, lead: Lead<'_>) -> Result<()> {
        if self.is_refuted(lead) {
            return Ok(());
        }
        let changes_role = self.changes_role(lead);
        let Some(seen) = self.seen.get(lead.url).filter(|_| !changes_role) else { return self.admit(lead) };
        let is_closer = lead.depth < seen.depth;
        match seen.state {
            _ if lead.nofollow => Ok(()),
            State::Queued => self.promote(lead, seen),
            State::Dormant if self.task == Task::Refresh => Ok(()),
            State::Dormant => self.admit_if_wanted(Lead { depth: lead.depth.min(seen.depth), ..lead }),
            State::Filtered(Filter::Nofollow) => self.admit(lead),
            State::Filtered(_) | State::Checked if lead.role == Role::Seed => self.admit(lead),
            State::Filtered(_) if is_closer => self.admit(lead),
            State::Filtered(_) => Ok(()),
            _ if is_closer => {
                self.loose_ends.page_closer = true;
                self.record(lead.url, lead.depth, Event::Closer)
            }
            _ => Ok(()),
        }
    }

    /// Queues a URL, or writes down why not.
    pub(super) fn admit(&mut self, lead: Lead<'_>) -> Result<()> {
        match self.screen(lead) {
            Ok(role) => self.enqueue(Lead { role, ..lead }),
            Err((by, reason)) => {
                let event = Event::Filtered { by, reason };
                if self.seen.state(lead.url) == State::after(&event) {
                    return self.record(lead.url, lead.depth, Event::Closer);
                }
                self.record(lead.url, lead.depth, event)
            }
        }
    }

    /// Queues a URL that has a record already, or leaves that record be.
    pub(super) fn admit_if_wanted(&mut self, lead: Lead<'_>) -> Result<()> {
        self.screen(lead).map_or(Ok(()), |role| self.enqueue(Lead { role, ..lead }))
    }

    /// The role in which a URL is to be requested, or the filter that stops it.
    pub(super) fn screen(&self, lead: Lead<'_>) -> Result<Role, (Filter, String)> {
        let options = &self.plan.options;
        let verdict = match lead.role {
            Role::Seed => return Ok(Role::Seed),
            // One that a seed lists is wanted in any case.
            Role::Sitemap if !options.sitemaps && lead.depth > 0 => {
                Err(Rejection::Outside("it is a sitemap, and sitemaps=false"))
            }
            Role::Sitemap => self.scope.judge_host(lead.url),
            _ => self.scope.judge(lead.url),
        };
        let role = match verdict {
            Ok(()) if lead.role == Role::Sitemap => Role::Sitemap,
            Ok(()) => Role::Page,
            Err(Rejection::Outside(_))
                if options.external == External::Check && lead.role != Role::Sitemap =>
            {
                Role::Check
            }
            Err(Rejection::Outside(reason)) => return Err((Filter::Scope, reason.into())),
            Err(Rejection::Unwanted(reason)) => return Err((Filter::Scope, reason)),
        };
        if lead.nofollow {
            return Err((Filter::Nofollow, "the link to it says nofollow".into()));
        }
        if lead.depth.max((role == Role::Sitemap).into()) > options.depth && role != Role::Check {
            return Err((Filter::Depth, format!("it is beyond depth={}", options.depth)));
        }
        match traps::tripped(lead.url) {
            Some(guard) => Err((Filter::Trap, format!("a guard against traps stopped it: {guard}"))),
            None => Ok(role),
        }
    }

    pub(super) fn enqueue(&mut self, lead: Lead<'_>) -> Result<()> {
        let promise = Promise { depth: lead.depth, inlinks: 1, relevance: lead.relevance };
        let level = self.prioritizer.first(lead.url, promise);
        self.queue_at(lead, level, 1)
    }

    /// Moves a waiting URL up, if this link to it is a reason to. Its old place in line goes stale.
    fn promote(&mut self, lead: Lead<'_>, seen: Sighting) -> Result<()> {
        let (depth, inlinks) = (lead.depth.min(seen.depth), seen.inlinks.saturating_add(1));
        let level = self.prioritizer.again(
            seen.level,
            seen.depth,
            Promise { depth, inlinks, relevance: lead.relevance },
        );
        if (level < seen.level || depth < seen.depth)
            && let Ok(role) = self.screen(Lead { depth, ..lead })
        {
            return self.queue_at(Lead { depth, role, ..lead }, level, inlinks);
        }
        if self.prioritizer.counts_inlinks() {
            self.seen.set(lead.url, Sighting { inlinks, ..seen });
        }
        Ok(())
    }

    pub(super) fn queue_at(&mut self, lead: Lead<'_>, level: Level, inlinks: u8) -> Result<()> {
        self.record(
            lead.url,
            lead.depth,
            Event::Queued { role: lead.role, hops: lead.hops, level, inlinks },
        )?;
        // A refresh follows a page that has moved, and nothing else.
        if self.task == Task::Refresh && lead.hops == 0 {
            return Ok(());
        }
        self.join_frontier(lead, level)
    }

    pub(super) fn join_frontier(&mut self, lead: Lead<'_>, level: Level) -> Result<()> {
        let job = Job { hops: lead.hops, ..Job::new(lead.url.to_owned(), lead.role, lead.depth) };
        self.frontier.add(job, lead.place(level))
    }

    /// Widens the scope to where a seed has landed.
    pub(super) fn land(&mut self, url: &str) {
        if self.scope.reaches(url) {
            return;
        }
        let root = Scope::root_of(url, self.plan.options.scope);
        self.scope.add_root(&root);
        self.report.landings.push(root.clone());
        self.plan.landings.insert(root);
        self.plan_changed = true;
        self.loose_ends.scope_widened = true;
    }
}
