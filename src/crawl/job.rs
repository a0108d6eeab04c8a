//! A request that the crawl intends to make.

use serde::{Deserialize, Serialize};

/// Links from a seed.
pub(crate) type Depth = u16;

/// What comes before the URL in a job's bytes: role, hops and depth.
const HEAD_BYTES: usize = 4;

/// Why a URL is requested, which decides what becomes of the answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    /// A seed, or a hop of a seed's redirects. No filter applies to it.
    Seed,
    Page,
    Sitemap,
    /// A link out of the scope, of which only the status matters.
    Check,
    /// A stored page, asked for conditionally.
    Refresh,
    Robots,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Job {
    /// Normalised.
    pub url: String,
    pub role: Role,
    pub depth: Depth,
    /// The redirects, or sitemap indexes, that led here.
    pub hops: u8,
    /// How often it has been tried in vain.
    pub attempts: u8,
    /// For a robots.txt reached by a redirect: the origin whose rules it holds.
    pub rules_for: Option<String>,
}

impl Job {
    pub(crate) fn new(url: String, role: Role, depth: Depth) -> Self {
        Self { url, role, depth, hops: 0, attempts: 0, rules_for: None }
    }

    pub(crate) fn host(&self) -> &str {
        UrlParts::of(&self.url).host
    }

    pub(crate) fn origin(&self) -> &str {
        UrlParts::of(&self.url).origin
    }

    /// The form for the front queues, which hold only jobs that have not begun.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        [&[self.role as u8, self.hops][..], &self.depth.to_le_bytes(), self.url.as_bytes()].concat()
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        const ROLES: [Role; 6] =
            [Role::Seed, Role::Page, Role::Sitemap, Role::Check, Role::Refresh, Role::Robots];
        let &[role, hops, low, high] = bytes.first_chunk::<HEAD_BYTES>()?;
        let role = ROLES.into_iter().find(|known| *known as u8 == role)?;
        Some(Self {
            hops,
            ..Self::new(Self::url_in(bytes)?.to_owned(), role, Depth::from_le_bytes([low, high]))
        })
    }

    pub(super) fn url_in(bytes: &[u8]) -> Option<&str> {
        str::from_utf8(bytes.get(HEAD_BYTES..)?).ok()
    }
}

/// A normalised URL in pieces. Cutting one up costs far less than parsing it again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct UrlParts<'a> {
    /// Scheme, host and port.
    pub origin: &'a str,
    pub host: &'a str,
    /// With its colon. Empty for the scheme's default.
    pub port: &'a str,
    pub path: &'a str,
    pub query: &'a str,
}

impl<'a> UrlParts<'a> {
    pub(crate) fn of(url: &'a str) -> Self {
        // `str`'s searchers cost more to set up than these short runs take to read.
        let find = |text: &str, byte: u8| text.bytes().position(|other| other == byte);
        let rfind = |text: &str, byte: u8| text.bytes().rposition(|other| other == byte);
        let start = url.as_bytes().windows(3).position(|run| run == b"://").map_or(0, |at| at + 3);
        let (origin, target) = url.split_at(find(&url[start..], b'/').map_or(url.len(), |at| start + at));
        let authority = &origin[rfind(&origin[start..], b'@').map_or(start, |at| start + at + 1)..];
        let colon = rfind(authority, b':').filter(|_| !authority.ends_with(']'));
        let (host, port) = authority.split_at(colon.unwrap_or(authority.len()));
        let (path, query) = memchr::memchr(b'?', target.as_bytes())
            .map_or((target, ""), |at| (&target[..at], &target[at + 1..]));
        Self { origin, host, port, path, query }
    }

    /// The path up to its last slash.
    pub(crate) fn folder(&self) -> &'a str {
        &self.path[..self.path.rfind('/').map_or(0, |at| at + 1)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_agree_with_a_full_parse() {
        for text in
            ["http://a.test/", "https://a.test:8/x/y?q=/a://b?c", "http://[::1]/a", "http://[::1]:81/?x"]
        {
            let (parts, url) = (UrlParts::of(text), url::Url::parse(text).unwrap());
            assert_eq!(parts.origin, url.origin().ascii_serialization());
            assert_eq!(Some(parts.host), url.host_str());
            assert_eq!(parts.port, url.port().map(|port| format!(":{port}")).unwrap_or_default());
            assert_eq!((parts.path, parts.query), (url.path(), url.query().unwrap_or_default()));
        }
    }
}
