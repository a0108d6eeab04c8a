//! What each host allows and how long it rests: robots.txt, pace, retries, and giving up for now.
//!
//! Like the frontier, this reads no clock.

use std::collections::BTreeMap;
use std::time::Duration;

use foldhash::HashMap;
use reqwest::StatusCode;
use url::Url;

use super::job::{Job, Role};
use super::net::{self, Cause, Failure, Response};
use super::options::Options;
use super::report::spell_duration;
use super::robots::Robots;

const DEFAULT_DELAY: Duration = Duration::from_secs(2);

/// A slow server is a busy one: it rests this many times as long as it worked, within a cap.
const REST_PER_WORK: u32 = 10;
const MAX_EARNED_REST: Duration = Duration::from_secs(30);

/// The rest doubles with each setback in a row, from at least this, and this many times at most.
const MIN_BACKOFF: Duration = Duration::from_millis(250);
const MAX_DOUBLINGS: u8 = 4;

/// A host that asks for more than this is parked, and not waited for.
pub(super) const MAX_RETRY_AFTER: Duration = Duration::from_secs(5 * 60);
const MAX_CRAWL_DELAY: Duration = Duration::from_secs(24 * 3600);

/// An origin is parked after this many setbacks in a row.
const MAX_SETBACKS: u8 = 12;

/// How soon a job asks again whether its robots.txt, which is elsewhere, has come.
const POLL: Duration = Duration::from_millis(20);

/// What must happen before a job is requested.
pub(super) enum Clearance {
    Granted,
    NotBefore(Duration),
    /// This job must fetch the robots.txt first.
    Ask(Job),
    Barred(String),
    Parked(Parking),
}

/// Why nothing more is asked of an origin in this run. Its URLs stay queued.
#[derive(Debug, Clone)]
pub(super) struct Parking {
    pub reason: String,
    /// It gave no HTTP answer at all, so a link to it is broken.
    pub dead: bool,
}

/// What to do about a job after its visit.
pub(super) enum Sequel {
    /// The answer, good or bad, is final.
    Settle,
    Retry,
    /// The fault is the origin's, not this URL's.
    Park(Parking),
}

#[derive(Default)]
enum Rules {
    #[default]
    Unknown,
    Asked,
    /// A copy is good for its first page whatever its age, or a long rest would never end in a page.
    Known {
        robots: Robots,
        since: Duration,
        used: bool,
    },
    Forbidden(String),
    Parked(Parking),
}

#[derive(Default)]
struct Origin {
    rules: Rules,
    has_answered: bool,
    setbacks: u8,
}

#[derive(Default)]
struct Host {
    crawl_delay: Duration,
    not_before: Duration,
    /// `not_before` is the host's own wish, and too far off to wait for.
    parked: bool,
}

pub(super) struct Manners {
    delay: Option<Duration>,
    robots_ttl: Duration,
    /// Every host may have been contacted just before time zero.
    pub unknown_past: bool,
    origins: HashMap<String, Origin>,
    hosts: HashMap<String, Host>,
}

impl Manners {
    pub(super) fn new(options: &Options) -> Self {
        let (origins, hosts) = Default::default();
        Self { delay: options.delay, robots_ttl: options.robots_ttl, unknown_past: false, origins, hosts }
    }

    /// Decides at the moment of fetching, by the rules as they are then.
    pub(super) fn clear(&mut self, job: &Job, url: &Url, now: Duration) -> Clearance {
        let first_contact = if self.unknown_past { self.delay(job.host()) } else { Duration::ZERO };
        let host = self.hosts.get(job.host());
        let not_before = host.map_or(first_contact, |host| host.not_before.max(first_contact));
        let origin = self.origins.entry(job.origin().to_owned()).or_default();
        if host.is_some_and(|host| host.parked) && !matches!(origin.rules, Rules::Parked(_)) {
            origin.rules = Rules::Parked(asked_to_wait(not_before.saturating_sub(now)));
        }
        match &mut origin.rules {
            Rules::Forbidden(reason) => Clearance::Barred(reason.clone()),
            Rules::Parked(parking) => Clearance::Parked(parking.clone()),
            _ if now < not_before => Clearance::NotBefore(not_before),
            _ if job.role == Role::Robots => Clearance::Granted,
            Rules::Asked => Clearance::NotBefore(now + POLL),
            Rules::Known { robots, since, used }
                if !*used || now.saturating_sub(*since) < self.robots_ttl =>
            {
                *used = true;
                match robots.judge(url) {
                    verdict if verdict.allowed => Clearance::Granted,
                    verdict => {
                        Clearance::Barred(format!("robots.txt says {}", verdict.rule.unwrap_or_default()))
                    }
                }
            }
            _ => Clearance::Ask(self.ask(job.origin())),
        }
    }

    /// The job that fetches an origin's robots.txt. The origin's other jobs wait for it.
    pub(super) fn ask(&mut self, origin: &str) -> Job {
        self.set_rules(origin, Rules::Asked);
        Job {
            rules_for: Some(origin.to_owned()),
            ..Job::new(format!("{origin}/robots.txt"), Role::Robots, 0)
        }
    }

    /// Starts the host's rest after a visit that `ended` and `took` so long, and judges the answer.
    pub(super) fn after(
        &mut self,
        job: &Job,
        answer: Result<&Response, &Failure>,
        ended: Duration,
        took: Duration,
    ) -> Sequel {
        let delay = self.delay(job.host());
        let origin = self.origins.entry(job.origin().to_owned()).or_default();
        let host = self.hosts.entry(job.host().to_owned()).or_default();
        let earned = if net::is_local(job.host()) { Duration::ZERO } else { took * REST_PER_WORK };
        let rest = delay.max(host.crawl_delay).max(earned.min(MAX_EARNED_REST));
        host.not_before = ended.saturating_add(rest);

        origin.has_answered |= answer.is_ok();
        let Some(setback) = Setback::of(job, answer, origin.has_answered) else {
            origin.setbacks = 0;
            return Sequel::Settle;
        };
        origin.setbacks = origin.setbacks.saturating_add(1);
        let gives_up = job.attempts + 1 >= setback.attempts;
        let asked = answer.ok().and_then(Response::retry_after);
        // A server may close a kept connection at any moment, which is no sign of trouble.
        let was_stale =
            origin.has_answered && origin.setbacks == 1 && answer.is_err_and(|it| it.cause == Cause::HungUp);
        if (setback.is_overload || !gives_up) && !was_stale {
            let backoff = delay.max(MIN_BACKOFF).saturating_mul(1 << origin.setbacks.min(MAX_DOUBLINGS));
            host.not_before = ended.saturating_add(rest.max(asked.unwrap_or(backoff)));
        }
        if let Some(asked) = asked.filter(|asked| *asked > MAX_RETRY_AFTER) {
            host.parked = true;
            return Sequel::Park(asked_to_wait(asked));
        }
        if gives_up && setback.blames_origin || origin.setbacks >= MAX_SETBACKS {
            let reason = answer.map_or_else(Failure::to_string, Response::status_line);
            return Sequel::Park(Parking { reason, dead: answer.is_err() });
        }
        if gives_up { Sequel::Settle } else { Sequel::Retry }
    }

    pub(super) fn not_before(&self, host: &str) -> Duration {
        self.hosts.get(host).map_or(Duration::ZERO, |host| host.not_before)
    }

    pub(super) fn why_resting(&self, host: &str) -> &'static str {
        match self.hosts.get(host) {
            Some(known) if known.crawl_delay > self.delay(host) => "its robots.txt sets a Crawl-delay",
            _ => "it is resting between requests",
        }
    }

    /// Takes in the rules for `origin`, on `host`, which came at `now`.
    pub(super) fn learn(&mut self, origin: &str, host: &str, robots: Robots, now: Duration) {
        let delay = robots.delay.unwrap_or_default();
        if delay > MAX_CRAWL_DELAY {
            let reason = format!("robots.txt asks for a Crawl-delay of {}", spell_duration(delay));
            return self.park(origin, Parking { reason, dead: false });
        }
        let host = self.hosts.entry(host.to_owned()).or_default();
        host.crawl_delay = host.crawl_delay.max(delay);
        host.not_before = host.not_before.max(now + delay);
        self.set_rules(origin, Rules::Known { robots, since: now, used: false });
    }

    pub(super) fn park(&mut self, origin: &str, parking: Parking) {
        self.set_rules(origin, Rules::Parked(parking));
    }

    pub(super) fn forbid(&mut self, origin: &str, reason: String) {
        self.set_rules(origin, Rules::Forbidden(reason));
    }

    /// The origins that are parked, and why.
    pub(super) fn parked(&self) -> BTreeMap<String, String> {
        let parked = self.origins.iter().filter_map(|(name, origin)| match &origin.rules {
            Rules::Parked(parking) => Some((name.clone(), parking.reason.clone())),
            _ => None,
        });
        parked.collect()
    }

    /// The rests that a later run should honour, counted from `now`.
    pub(super) fn rests(&self, now: Duration) -> impl Iterator<Item = (&String, Duration)> {
        // A long Crawl-delay is not carried over: the next run must be able to see that it has changed.
        let hosts = self.hosts.iter().filter(move |(_, host)| host.not_before > now);
        let rests = hosts.map(move |(name, host)| (name, host.not_before - now, host.parked));
        rests
            .filter(|(_, rest, parked)| *parked || *rest <= MAX_RETRY_AFTER)
            .map(|(name, rest, _)| (name, rest))
    }

    /// Honours a rest from an earlier run.
    pub(super) fn resume_rest(&mut self, host: String, until: Duration) {
        self.hosts
            .insert(host, Host { not_before: until, parked: until > MAX_RETRY_AFTER, ..Host::default() });
    }

    /// Frees the copies of robots.txt that would have to be fetched again anyway.
    pub(super) fn forget_stale_rules(&mut self, now: Duration) {
        for origin in self.origins.values_mut() {
            if let Rules::Known { since, used: true, .. } = origin.rules
                && now.saturating_sub(since) >= self.robots_ttl
            {
                origin.rules = Rules::Unknown;
            }
        }
    }

    fn set_rules(&mut self, origin: &str, rules: Rules) {
        self.origins.entry(origin.to_owned()).or_default().rules = rules;
    }

    pub(super) fn delay(&self, host: &str) -> Duration {
        self.delay.unwrap_or(if net::is_local(host) { Duration::ZERO } else { DEFAULT_DELAY })
    }
}

pub(super) fn asked_to_wait(time: Duration) -> Parking {
    Parking {
        reason: format!("its Retry-After asks to be left alone for {}", spell_duration(time)),
        dead: false,
    }
}

/// An answer that asking again might improve.
struct Setback {
    /// How many to make in all.
    attempts: u8,
    /// When they are used up, the origin is parked and the URL stays queued.
    blames_origin: bool,
    /// The host rests longer even after the last attempt.
    is_overload: bool,
}

impl Setback {
    fn of(job: &Job, answer: Result<&Response, &Failure>, has_answered: bool) -> Option<Self> {
        let is_robots = job.role == Role::Robots;
        let (attempts, blames_origin, is_overload) = match answer.map(|ok| ok.status).map_err(|err| err.cause)
        {
            Ok(StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE) => {
                (if is_robots { 3 } else { 4 }, is_robots, true)
            }
            Ok(status) if is_robots && status.as_u16() >= 500 => (2, true, false),
            Ok(StatusCode::BAD_GATEWAY | StatusCode::GATEWAY_TIMEOUT | StatusCode::REQUEST_TIMEOUT) => {
                (2, false, false)
            }
            Ok(_) | Err(Cause::Forbidden) => return None,
            // It was there before, so the fault may be on this side, as when a laptop wakes.
            Err(Cause::Unreachable | Cause::Unknown) if has_answered => (6, true, false),
            Err(Cause::Unreachable) => (2, true, false),
            Err(Cause::Unknown | Cause::Hopeless) => (1, true, false),
            Err(Cause::HungUp) => (2, is_robots, false),
            Err(Cause::Silence) => (1, is_robots, false),
            Err(Cause::BadAnswer) if is_robots => (1, true, false),
            Err(Cause::BadAnswer) => return None,
        };
        Some(Self { attempts, blames_origin, is_overload })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closed_connection_earns_a_longer_rest_only_when_it_happens_again() {
        let (mut manners, now) = (Manners::new(&Options::default()), Duration::ZERO);
        let job = Job::new("http://127.0.0.1/a".into(), Role::Page, 0);
        let (sent, headers, body) = Default::default();
        manners.after(
            &job,
            Ok(&Response { sent, status: StatusCode::OK, headers, body, truncated: false }),
            now,
            now,
        );
        let rests = [(); 2].map(|()| {
            assert!(matches!(
                manners.after(&job, Err(&Failure::new(Cause::HungUp, "")), now, now),
                Sequel::Retry
            ));
            manners.not_before(job.host())
        });
        assert!(rests[0].is_zero() && rests[1] >= MIN_BACKOFF, "{rests:?}");
    }
}
