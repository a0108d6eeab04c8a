//! One request, and the reading of its answer. Visits run in parallel, and change nothing.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use encoding_rs::Encoding;
use reqwest::StatusCode;
use reqwest::header::{self, HeaderMap};
use url::Url;

use super::contents::{self, Digest};
use super::job::Role;
use super::ledger::Validators;
use super::net::{Appetite, Cause, Failure, Fetcher, Response};
use super::options::{Options, Priority};
use super::priority::Focus;
use super::robots::{self, Robots};
use super::sitemap::{self, Sitemap};
use crate::error::Result;
use crate::ingest::Document;
use crate::ingest::charset::{self, Hints};
use crate::ingest::html::{self, Filter, Page};
use crate::text::Analyzer;
use crate::text::shingles::Sketch;

/// A smaller body is parsed on the crawl's thread if that has nothing else to do: waking another costs more.
const QUICK_READ: usize = 1 << 20;

/// What a visit brought back.
pub(super) struct Visit {
    pub answer: Result<(Response, Content), Failure>,
    pub ended: Instant,
    /// How long the server was kept busy.
    pub took: Duration,
}

/// What a response's body turned out to be.
pub(super) enum Content {
    /// It was not wanted, or the status says all.
    None,
    Page(Box<Reading>),
    Sitemap(Sitemap),
    Robots(Robots),
    /// It is sound, and of no use, for this reason.
    Foreign(String),
    /// It should have been of use, and is not, for this reason.
    Faulty(String),
}

/// A page, and all that can be worked out from it alone.
pub(super) struct Reading {
    pub page: Page,
    pub digest: Digest,
    pub sketch: Option<Sketch>,
    /// One for each link, if there is a focus.
    pub relevance: Vec<f32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Media {
    Html,
    Text,
    Unlabelled,
    /// XML or gzip: no page, but as a seed it may be a sitemap.
    Data,
    Other,
}

pub(super) struct Visitor {
    fetcher: Fetcher,
    agent: String,
    max_size: usize,
    filter: Filter,
    encoding: Option<&'static Encoding>,
    focus: Option<Focus>,
    sketches: bool,
    /// Bodies are wanted again afterwards, for the archive.
    keeps_bodies: bool,
    /// How many requests are waiting for their answers.
    under_way: AtomicUsize,
}

impl Visitor {
    pub(super) fn new(fetcher: Fetcher, options: &Options, analyzer: &Analyzer) -> Result<Self> {
        let focus = match &options.priority {
            Priority::Focus(words) => Some(Focus::new(words, Analyzer::new(analyzer.settings().clone()))?),
            _ => None,
        };
        Ok(Self {
            fetcher,
            agent: options.connection.agent.clone(),
            max_size: options.max_size,
            filter: Filter::new(options.content.as_deref(), options.ignore.as_deref())?,
            encoding: options.encoding.as_deref().map(charset::named).transpose()?,
            focus,
            sketches: options.near.is_some(),
            keeps_bodies: options.warc.is_some(),
            under_way: AtomicUsize::new(0),
        })
    }

    /// `stored` makes the request conditional.
    pub(super) async fn visit(self: Arc<Self>, url: Url, role: Role, stored: Validators) -> Visit {
        let conditions =
            [(header::IF_NONE_MATCH, stored.etag), (header::IF_MODIFIED_SINCE, stored.last_modified)];
        let conditions =
            conditions.into_iter().filter_map(|(name, value)| Some((name, value?.parse().ok()?)));
        let started = Instant::now();
        let appetite = |status, headers: &HeaderMap| self.appetite(role, status, headers);
        self.under_way.fetch_add(1, Relaxed);
        let response = self.fetcher.get(&url, conditions.collect(), appetite).await;
        let is_alone = self.under_way.fetch_sub(1, Relaxed) == 1;
        let ended = Instant::now();
        let answer = match response {
            Ok(mut response) if response.status.is_success() => {
                // Selectors can take long even on a small page.
                let is_quick = is_alone && response.body.len() < QUICK_READ && self.filter.keeps_everything();
                let read = move || {
                    let content = self.read(&url, role, &mut response);
                    (response, content)
                };
                // As a task of its own in either case, so that even a parser's panic costs this URL only.
                let reading =
                    if is_quick { tokio::spawn(async { read() }) } else { tokio::task::spawn_blocking(read) };
                reading.await.map_err(|_| Failure::new(Cause::BadAnswer, "its body could not be parsed"))
            }
            other => other.map(|response| (response, Content::None)),
        };
        Visit { answer, ended, took: ended - started }
    }

    fn appetite(&self, role: Role, status: StatusCode, headers: &HeaderMap) -> Appetite {
        match (role, media(headers).0) {
            _ if !status.is_success() => Appetite::Nothing,
            (Role::Robots, _) => Appetite::Start(robots::MAX_BYTES),
            (Role::Sitemap, _) | (Role::Seed, Media::Data) => Appetite::Whole(sitemap::MAX_BYTES),
            (Role::Check, _) | (_, Media::Data | Media::Other) => Appetite::Nothing,
            (Role::Seed | Role::Page | Role::Refresh, _) => Appetite::Whole(self.max_size),
        }
    }

    fn read(&self, url: &Url, role: Role, response: &mut Response) -> Content {
        let (media, label) = media(&response.headers);
        let foreign = || Content::Foreign(format!("its type, {label}, is not HTML or text"));
        match role {
            Role::Check => Content::None,
            Role::Robots => Content::Robots(Robots::parse(&response.body, &self.agent)),
            Role::Sitemap if response.truncated => Content::Faulty(sitemap::too_large()),
            Role::Sitemap => Sitemap::parse(&response.body).map_or_else(Content::Faulty, Content::Sitemap),
            Role::Seed if media == Media::Data => {
                Sitemap::parse(&response.body).map_or_else(|_| foreign(), Content::Sitemap)
            }
            _ if matches!(media, Media::Data | Media::Other) => foreign(),
            _ if response.truncated => {
                Content::Faulty(format!("it is over max_size ({} bytes)", self.max_size))
            }
            _ if response.body.is_empty() => Content::Foreign("it is empty".into()),
            _ => self.read_page(url, media, response),
        }
    }

    fn read_page(&self, url: &Url, media: Media, response: &mut Response) -> Content {
        let body = if self.keeps_bodies { response.body.clone() } else { std::mem::take(&mut response.body) };
        let content_type = response.header(header::CONTENT_TYPE);
        let hints = Hints { forced: self.encoding, content_type: content_type.as_deref() };
        let is_html = media == Media::Html || media == Media::Unlabelled && opens_with_a_tag(&body);
        let source =
            if is_html { charset::decode_html(body, hints) } else { charset::decode_text(body, hints) };
        if is_binary(&source) {
            return Content::Foreign("its body is binary, not HTML or text".into());
        }
        let mut page = if is_html {
            html::parse(source, Some(url), &self.filter)
        } else {
            let document = Document { url: Some(url.to_string()), ..Document::plain(url.as_str(), &source) };
            Page { document, ..Page::default() }
        };
        for value in response.headers.get_all("x-robots-tag") {
            obey_robots_tag(&String::from_utf8_lossy(value.as_bytes()), &self.agent, &mut page);
        }
        let document = &mut page.document;
        document.meta.etag = response.header(header::ETAG);
        document.meta.last_modified = response.header(header::LAST_MODIFIED);
        Content::Page(Box::new(Reading {
            digest: contents::digest(document),
            sketch: self.sketches.then(|| Sketch::of(&document.text)).flatten(),
            relevance: self.focus.as_ref().map(|focus| focus.of_links(document)).unwrap_or_default(),
            page,
        }))
    }
}

/// The kind of a body, and the media type that it is labelled with.
fn media(headers: &HeaderMap) -> (Media, String) {
    let value = headers.get(header::CONTENT_TYPE).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let label = value.unwrap_or_default().split([';', ',']).next().unwrap_or_default().trim().to_lowercase();
    let media = match label.as_str() {
        "text/html" | "application/xhtml+xml" => Media::Html,
        "text/plain" | "text/markdown" => Media::Text,
        "text/xml" | "application/xml" | "application/gzip" | "application/x-gzip" => Media::Data,
        label if !label.contains('/') => Media::Unlabelled,
        _ => Media::Other,
    };
    (media, label)
}

fn opens_with_a_tag(body: &[u8]) -> bool {
    body.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'<')
}

/// Text has the odd stray control character. In packed or random bytes they are one in ten.
fn is_binary(text: &str) -> bool {
    let sample = &text.as_bytes()[..text.len().min(1024)];
    let controls = sample.iter().filter(|byte| matches!(byte, 0..=6 | 14..=26)).count();
    text.starts_with("%PDF-") || controls > 8 && controls * 40 > sample.len()
}

/// Applies an `X-Robots-Tag`, in which `name:` addresses the rest to one crawler.
fn obey_robots_tag(value: &str, agent: &str, page: &mut Page) {
    let mut is_for_us = true;
    for directive in value.to_ascii_lowercase().split(',').map(str::trim) {
        let directive = match directive.split_once(':') {
            Some((name, _)) if name.starts_with("max-") || name == "unavailable_after" => continue,
            Some((name, rest)) if !name.contains(' ') => {
                let ours = robots::product_token(agent.as_bytes());
                is_for_us = matches!(name, "*" | "robots") || name.as_bytes().eq_ignore_ascii_case(ours);
                rest
            }
            _ => directive,
        };
        for word in directive.split_whitespace().filter(|_| is_for_us) {
            page.noindex |= matches!(word, "noindex" | "none");
            page.nofollow |= matches!(word, "nofollow" | "none");
        }
    }
    if page.nofollow {
        page.document.links.mark_nofollow();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_robots_tag_binds_those_that_it_addresses() {
        let cases = [
            ("NoIndex", (true, false)),
            ("none", (true, true)),
            ("otherbot: noindex, nofollow", (false, false)),
            ("otherbot: noindex, wiq: nofollow", (false, true)),
            ("max-image-preview: none, nofollow", (false, true)),
            ("unavailable_after: Fri, 25 Jun 2010 15:00:00 GMT, noindex", (true, false)),
        ];
        for (value, expected) in cases {
            let mut page = Page::default();
            obey_robots_tag(value, "wiq/1", &mut page);
            assert_eq!((page.noindex, page.nofollow), expected, "{value}");
        }
    }
}
