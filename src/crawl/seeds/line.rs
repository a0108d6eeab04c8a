//! Finding the URLs in what a person typed, or a spreadsheet saved.

use url::Url;

use crate::crawl::job::UrlParts;
use crate::crawl::{net, zoo};
use crate::error::{Error, Result};
use crate::ingest::address;

/// Top-level domains that are far more often the ending of a file, which is then missing.
const FILE_ENDINGS: &[&str] = &["md", "zip", "data", "new", "py", "sh"];

/// Endings of hosts that the Public Suffix List does not know.
const PRIVATE_ENDINGS: &[&str] = &["test", "example", "local", "internal", "lan"];

const SEPARATORS: [char; 4] = ['\t', ',', ';', '|'];
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('<', '>')];

/// Reads one seed: a URL, `sample:zoo`, or a bare host such as `example.org/docs/`.
pub(crate) fn seed_url(text: &str) -> Result<Url> {
    let text = text.trim();
    let shown: String = text.chars().take(80).collect();
    let refusal =
        |cause: &dyn std::fmt::Display| Error::input(format!("`{shown}` is not a URL to crawl: {cause}"));
    if let Some(name) = text.to_ascii_lowercase().strip_prefix("sample:") {
        return match name {
            "zoo" => address::parse(zoo::ORIGIN).map_err(|cause| refusal(&cause)),
            _ => Err(Error::input(format!("`{shown}` is not a web site"))
                .with_help("crawl has sample:zoo; the other samples are for `load`")),
        };
    }
    if has_scheme(text) {
        return address::parse(text).map_err(|cause| refusal(&cause));
    }
    bare_host(text).ok_or_else(|| Error::input(format!("`{shown}` is not a URL")))
}

pub(super) fn has_scheme(text: &str) -> bool {
    let (scheme, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    !scheme.is_empty() && rest.starts_with("://")
        || scheme.eq_ignore_ascii_case("sample") && rest.starts_with(':')
}

/// A host with no scheme is asked over http, which a site that has https redirects.
fn bare_host(text: &str) -> Option<Url> {
    let authority = text.split(['/', '?', '#']).next()?;
    if authority.is_empty() || authority.starts_with('.') || authority.contains(['@', '\\', ' ']) {
        return None;
    }
    let scheme = if authority.ends_with(":443") { "https" } else { "http" };
    let url = address::parse(&format!("{scheme}://{text}")).ok()?;
    let host = url.host_str()?;
    let is_host = match url.domain().map(|name| name.trim_end_matches('.').rsplit_once('.')) {
        // The URL standard would read `42` or `3.14` as an address, too.
        None => authority.starts_with(host) || host.starts_with('['),
        Some(_) if url.port().is_some() || authority.ends_with(":80") || net::is_loopback(host) => true,
        Some(None) => false,
        Some(Some((_, ending))) => {
            let is_public = psl::suffix(host.as_bytes()).is_some_and(|suffix| suffix.is_known());
            is_public && !FILE_ENDINGS.contains(&ending) || PRIVATE_ENDINGS.contains(&ending)
        }
    };
    is_host.then_some(url)
}

/// Reads the lines of one file, which may be a spreadsheet's.
#[derive(Default)]
pub(super) struct LineReader {
    /// The separator of its columns, once a header or a row has shown it.
    separator: Option<char>,
}

impl LineReader {
    /// The seeds on one line. A blank line or a comment has none.
    pub(super) fn seeds_in(&mut self, line: &str) -> Result<Vec<Url>> {
        let cells = self.cells(line);
        let explicit = cells.iter().filter(|cell| has_scheme(cell));
        let urls: Vec<Url> = explicit.map(|cell| seed_url(cell)).collect::<Result<_>>()?;
        if !urls.is_empty() || cells.is_empty() {
            return Ok(urls);
        }
        let first_host = cells.iter().find_map(|cell| bare_host(cell));
        first_host.map_or_else(|| seed_url(line), Ok).map(|url| vec![url])
    }

    /// Splits at separators, and drops quotes and comments.
    fn cells<'a>(&mut self, mut rest: &'a str) -> Vec<&'a str> {
        let mut cells = Vec::new();
        loop {
            let is_filler =
                |c: char| c.is_whitespace() || SEPARATORS.contains(&c) || "\u{FEFF}\u{200B}".contains(c);
            rest = rest.trim_start_matches(is_filler);
            let end = match rest.chars().next() {
                None | Some('#') => return cells,
                Some(quote) if let Some((_, closer)) = QUOTES.iter().find(|(opener, _)| *opener == quote) => {
                    rest = &rest[quote.len_utf8()..];
                    rest.find(*closer)
                }
                Some(_) if has_scheme(rest) => Some(self.end_of_url(rest)),
                Some(_) => Some(end_of_text(rest)),
            };
            let (cell, after) = rest.split_at(end.unwrap_or(rest.len()));
            match cell.trim() {
                "" => {}
                comment if comment.starts_with('#') => return cells,
                cell => cells.push(cell),
            }
            rest = after.trim_start_matches(QUOTES.map(|(_, closer)| closer));
            // In running text, a blank follows.
            if !has_scheme(cell) && rest.starts_with(SEPARATORS) && !rest[1..].starts_with(' ') {
                self.separator = self.separator.or(rest.chars().next());
            }
        }
    }

    /// A URL may hold a comma or a semicolon, so one ends it only where there is some sign of that.
    fn end_of_url(&self, text: &str) -> usize {
        let word = text.split(char::is_whitespace).next().unwrap_or(text);
        let path = UrlParts::of(word).origin.len();
        let ends_it = |&(at, mark): &(usize, &str)| {
            let (before, after) = (&word[..at], &word[at + 1..]);
            let looks_whole = has_scheme(after) || before.ends_with('/') || has_page_ending(before);
            self.separator.is_some_and(|separator| mark.starts_with(separator))
                || at < path
                || after.is_empty()
                || after.starts_with([',', ';', '|', '"'])
                || looks_whole && !after.contains('=')
        };
        word.match_indices(SEPARATORS).find(ends_it).map_or(word.len(), |(at, _)| at)
    }
}

/// Running text stays one cell, so that a title which mentions a host is no seed.
fn end_of_text(text: &str) -> usize {
    let cell = &text[..text.find(SEPARATORS).unwrap_or(text.len())];
    let starts_anew = |rest: &str| rest.starts_with('#') || has_scheme(rest.trim_start_matches(['<', '"']));
    let blank = cell.match_indices(' ').map(|(at, _)| at).find(|&at| starts_anew(&cell[at + 1..]));
    blank.unwrap_or(cell.len())
}

fn has_page_ending(url: &str) -> bool {
    url.rsplit_once('.').is_some_and(|(_, ending)| ["html", "htm", "php", "aspx", "txt"].contains(&ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<String> {
        let urls = LineReader::default().seeds_in(line).ok()?;
        Some(urls.iter().map(Url::as_str).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn lines_as_people_write_them() {
        let cases = [
            ("  HTTP://A.test/x#top  # the start", "http://a.test/x"),
            ("example.org", "http://example.org/"),
            ("www.example.org/docs/ # ours", "http://www.example.org/docs/"),
            ("example.org:443", "https://example.org/"),
            ("localhost:8000", "http://localhost:8000/"),
            ("127.0.0.1:81/a", "http://127.0.0.1:81/a"),
            ("Sample:Zoo", "http://zoo.test/"),
            ("\"http://a.test/a,b\",,", "http://a.test/a,b"),
            ("http://a.test/wiki/Paris,_Texas", "http://a.test/wiki/Paris,_Texas"),
            ("http://a.test/a;v=1", "http://a.test/a;v=1"),
            ("http://a.test/a;;", "http://a.test/a"),
            ("http://a.test:81,home", "http://a.test:81/"),
            ("http://a.test/a.html;home", "http://a.test/a.html"),
            ("3\tJones, Inc.\thttp://a.test/\t3.14", "http://a.test/"),
            ("7;example.org;big", "http://example.org/"),
            ("1. http://a.test/a,http://b.test/", "http://a.test/a http://b.test/"),
            ("# http://a.test/", ""),
            (",,", ""),
            ("- see <http://a.test/x>", "http://a.test/x"),
            ("Home;http://a.test/a,b;good", "http://a.test/a,b"),
        ];
        for (line, urls) in cases {
            assert_eq!(read(line).as_deref(), Some(urls), "{line}");
        }
    }

    #[test]
    fn other_lines_are_refused() {
        let lines = [
            "URL",
            "Seeds for example.org",
            "seeds.txt",
            "notes.md",
            "urls.csv",
            "seeds.txt.gz",
            "Note:",
            "seeds.list",
            "42",
            "3.14",
            "me@example.org",
            "http://[",
        ];
        for line in lines.into_iter().chain(["ftp://a.test/", "data/seeds", "./seeds", "sample:web7"]) {
            assert_eq!(read(line), None, "{line}");
        }
    }
}
