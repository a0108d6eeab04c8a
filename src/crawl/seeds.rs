//! The URLs that a crawl starts from: arguments, and files as people save them.

use std::collections::BTreeSet;
use std::path::Path;

use url::Url;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::frontier::{Spill, SpillQueue, spill_error};
use super::job::UrlParts;
use super::options::Reach;
use super::scope::Scope;
use super::{net, zoo};
use crate::error::{Error, Result};
use crate::ingest::{address, textfile};
use crate::monitor::Monitor;

/// Endings that make a lone name a file that is missing, and not a host. A few are domains too.
const FILE_ENDINGS: &[&str] = &[
    "txt", "text", "csv", "tsv", "lst", "list", "urls", "seeds", "gz", "zip", "md", "json", "jsonl", "xml",
    "html", "htm", "xls", "xlsx", "pdf", "doc", "docx", "wiq", "warc", "dat", "log",
];

/// How many of a file's bad lines are reported one by one.
const MAX_COMPLAINTS: usize = 10;

/// A list of seeds. It may be far larger than memory.
pub(crate) struct Seeds {
    reach: Reach,
    urls: SpillQueue,
    spill: Spill,
    pub(super) roots: BTreeSet<String>,
    /// Tells whether two crawls have the same seeds.
    pub(super) digest: u64,
}

impl Seeds {
    pub(crate) fn new(reach: Reach) -> Self {
        Self {
            reach,
            urls: SpillQueue::default(),
            spill: Spill::default(),
            roots: BTreeSet::new(),
            digest: 0,
        }
    }

    /// Adds a URL, a sample, or the seeds in a file.
    pub(crate) fn add_argument(&mut self, argument: &str, monitor: &dyn Monitor) -> Result<()> {
        let path = Path::new(argument);
        if path.is_dir() && !argument.contains("://") {
            return Err(Error::input(format!("{argument} is a folder, not a URL or a file of seeds"))
                .with_help(format!(
                    "`load {argument}` indexes its files; for a host of that name, add https://"
                )));
        }
        if path.exists() {
            return self.add_file(path, monitor);
        }
        match seed_url(argument) {
            Ok(url) => self.add(&url),
            Err(error) if has_scheme(argument) => Err(error),
            Err(_) => Err(Error::input(format!("there is no seeds file {argument}")).with_help(
                "write one, with a URL on each line; or give a URL, as in `crawl https://example.org/`; \
                 or try `crawl sample:zoo`",
            )),
        }
    }

    /// Adds a list whose items are read as a file's lines are.
    pub(crate) fn add_list(&mut self, items: Vec<String>, monitor: &dyn Monitor) -> Result<()> {
        self.add_lines("the piped seeds, item", items.into_iter().map(Ok), monitor).map(drop)
    }

    pub(super) fn add(&mut self, url: &Url) -> Result<()> {
        self.roots.insert(Scope::root_of(url.as_str(), self.reach));
        self.digest = xxh3_64_with_seed(url.as_str().as_bytes(), self.digest);
        self.urls.push(url.as_str().as_bytes(), &mut self.spill).map_err(spill_error)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    pub(super) fn pop(&mut self) -> Result<Option<String>> {
        let url = self.urls.pop(&mut self.spill).map_err(spill_error)?;
        Ok(url.map(|url| String::from_utf8_lossy(url).into_owned()))
    }

    fn add_file(&mut self, path: &Path, monitor: &dyn Monitor) -> Result<()> {
        let mut reader = textfile::open(path)?;
        let lines = std::iter::from_fn(|| {
            reader.next_line().map_err(|cause| Error::io("read", path, &cause)).transpose()
        });
        if self.add_lines(&format!("{}, line", path.display()), lines, monitor)? == 0 {
            return Err(Error::input(format!("{} holds no seeds", path.display()))
                .with_help("a seeds file has a URL on each line; to index the file itself, use `load`"));
        }
        Ok(())
    }

    /// Reports each line that is no URL by `place` and its number, and counts the seeds in the others.
    fn add_lines(
        &mut self,
        place: &str,
        lines: impl Iterator<Item = Result<String>>,
        monitor: &dyn Monitor,
    ) -> Result<usize> {
        let (mut found, mut bad) = (0, 0);
        for (number, line) in (1_u64..).zip(lines) {
            monitor.proceed()?;
            match seeds_in(&line?) {
                Ok(urls) => {
                    found += urls.len();
                    urls.iter().try_for_each(|url| self.add(url))?;
                }
                Err(error) => {
                    bad += 1;
                    if bad <= MAX_COMPLAINTS {
                        monitor.warn(&format!("{place} {number}: {}; skipped", error.message()));
                    }
                }
            }
        }
        if bad > MAX_COMPLAINTS {
            monitor.warn(&format!("{} more are not URLs either", bad - MAX_COMPLAINTS));
        }
        Ok(found)
    }
}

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

fn has_scheme(text: &str) -> bool {
    let scheme = text.split_once("://").map(|(scheme, _)| scheme);
    scheme.is_some_and(|scheme| scheme.bytes().all(|byte| byte.is_ascii_alphabetic()))
        || text.get(..7).is_some_and(|start| start.eq_ignore_ascii_case("sample:"))
}

/// Public names are asked over https. Addresses, ports and local names rarely have a certificate.
fn bare_host(text: &str) -> Option<Url> {
    let authority = text.split(['/', '?', '#']).next()?;
    if authority.is_empty() || authority.starts_with('.') || authority.contains(['@', '\\', ' ']) {
        return None;
    }
    let url = address::parse(&format!("http://{text}")).ok()?;
    let UrlParts { host, .. } = UrlParts::of(url.as_str());
    let Some(name) = url.domain() else {
        // The URL standard would read `42` or `3.14` as an address, too.
        return (authority.starts_with(host) || host.starts_with('[')).then_some(url);
    };
    let has_port = authority.contains(':');
    let ending = name.trim_end_matches('.').rsplit_once('.').map(|(_, ending)| ending);
    let is_public = psl::suffix(name.as_bytes()).is_some_and(|suffix| suffix.is_known());
    match ending {
        Some(ending) if FILE_ENDINGS.contains(&ending) => None,
        Some(_) if is_public && (!has_port || authority.ends_with(":443")) => {
            address::parse(&format!("https://{text}")).ok()
        }
        Some("test" | "example" | "local" | "internal" | "lan") => Some(url),
        _ => (has_port || net::is_loopback(host)).then_some(url),
    }
}

/// The seeds on one line, which may be a comment or a spreadsheet's row.
fn seeds_in(line: &str) -> Result<Vec<Url>> {
    let cells = cells(line);
    let explicit = cells.iter().filter(|cell| has_scheme(cell));
    let urls: Vec<Url> = explicit.map(|cell| seed_url(cell)).collect::<Result<_>>()?;
    if !urls.is_empty() || cells.is_empty() {
        return Ok(urls);
    }
    let first_host = cells.iter().find_map(|cell| bare_host(cell));
    first_host.map_or_else(|| seed_url(line), Ok).map(|url| vec![url])
}

/// Splits at the separators of spreadsheets, and drops quotes and comments.
fn cells(line: &str) -> Vec<&str> {
    let mut cells = Vec::new();
    let mut rest = line;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || ",;|\u{FEFF}\u{200B}".contains(c));
        let end = match rest.chars().next() {
            None | Some('#') => return cells,
            Some(quote @ ('"' | '\'' | '“' | '<')) => {
                rest = &rest[quote.len_utf8()..];
                rest.find(match quote {
                    '“' => '”',
                    '<' => '>',
                    same => same,
                })
            }
            Some(_) => end_of_bare_cell(rest),
        };
        let (cell, after) = rest.split_at(end.unwrap_or(rest.len()));
        match cell.trim() {
            "" => {}
            comment if comment.starts_with('#') => return cells,
            cell => cells.push(cell),
        }
        rest = after.trim_start_matches(['"', '\'', '”', '>']);
    }
}

/// A URL may hold a comma or a semicolon, so in one they separate only where no URL would go on.
fn end_of_bare_cell(text: &str) -> Option<usize> {
    let separators = ['\t', ',', ';', '|'];
    let word = text.split(char::is_whitespace).next()?;
    if !has_scheme(word) {
        // Running text stays one cell, so that a title which mentions a host is no seed.
        let url = text.match_indices(' ').map(|(at, _)| at).find(|&at| {
            let next = &text[at + 1..];
            next.starts_with('#') || has_scheme(next)
        });
        return [text.find(separators), url].into_iter().flatten().min();
    }
    let path = UrlParts::of(word).origin.len();
    let ends_cell = |&(at, _): &(usize, &str)| {
        let after = &word[at + 1..];
        at < path
            || after.is_empty()
            || after.starts_with([',', ';', '|', '"'])
            || (has_scheme(after) || word[..at].ends_with('/') || has_page_ending(&word[..at]))
                && !after.contains('=')
    };
    Some(word.match_indices(separators).find(ends_cell).map_or(word.len(), |(at, _)| at))
}

fn has_page_ending(url: &str) -> bool {
    url.rsplit_once('.').is_some_and(|(_, ending)| ["html", "htm", "php", "aspx", "txt"].contains(&ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<String> {
        let urls = seeds_in(line).ok()?;
        Some(urls.iter().map(Url::as_str).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn lines_as_people_write_them() {
        let cases = [
            ("  HTTP://A.test/x#top  # the start", "http://a.test/x"),
            ("example.org", "https://example.org/"),
            ("www.example.org/docs/ # ours", "https://www.example.org/docs/"),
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
            ("7;example.org;big", "https://example.org/"),
            ("1. http://a.test/a,http://b.test/", "http://a.test/a http://b.test/"),
            ("# http://a.test/", ""),
            (",,", ""),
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
