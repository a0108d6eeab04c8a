//! A glob that most of a cluster's URLs or paths match.

use std::collections::BTreeMap;

/// The share of the addresses that must have a part for it to be spelled out.
const MAJORITY: f64 = 0.8;

/// Such as `/api/**/class-use/*.html` or `book/ch*.html`. `None` if the addresses have nothing in common.
pub(crate) fn url_pattern(addresses: &[&str]) -> Option<String> {
    let (folders, names): (Vec<_>, Vec<_>) = addresses
        .iter()
        .map(|address| {
            let path = address.split('?').next().unwrap_or_default();
            let (folder, name) = address.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            (folder.split_inclusive('/').collect(), name_parts(name))
        })
        .unzip();
    let folder =
        generalise(folders, |rest| if rest.iter().all(|parts| parts.len() == 1) { "*/" } else { "**/" });
    let pattern = folder + &generalise(names, |_| "*");
    pattern.contains(|character| !"*/".contains(character)).then_some(pattern)
}

/// Cuts a name into runs of letters, runs of digits, and single marks.
fn name_parts(mut name: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some(first) = name.chars().next() {
        let same_run = |next: char| {
            (first.is_alphabetic() && next.is_alphabetic()) || (first.is_numeric() && next.is_numeric())
        };
        let rest = name[first.len_utf8()..].trim_start_matches(same_run);
        parts.push(&name[..name.len() - rest.len()]);
        name = rest;
    }
    parts
}

/// The parts that most sequences start with and end with, around a wildcard if most have more between.
fn generalise(mut sequences: Vec<Vec<&str>>, wildcard: fn(&[Vec<&str>]) -> &'static str) -> String {
    let quorum = (MAJORITY * sequences.len() as f64).ceil() as usize;
    sequences.iter_mut().for_each(|parts| parts.reverse());
    let start = strip_common_end(&mut sequences, quorum);
    sequences.iter_mut().for_each(|parts| parts.reverse());
    let mut end = strip_common_end(&mut sequences, quorum);
    end.reverse();
    let complete = sequences.iter().filter(|parts| parts.is_empty()).count() >= quorum;
    [start.concat(), if complete { "" } else { wildcard(&sequences) }.to_owned(), end.concat()].concat()
}

/// Pops parts for as long as a quorum of the sequences end alike, and drops the sequences that do not.
fn strip_common_end<'a>(sequences: &mut Vec<Vec<&'a str>>, quorum: usize) -> Vec<&'a str> {
    let mut common = Vec::new();
    loop {
        let mut votes = BTreeMap::<&str, usize>::new();
        for last in sequences.iter().filter_map(|parts| parts.last()) {
            *votes.entry(last).or_default() += 1;
        }
        let Some((part, _)) = votes.into_iter().find(|&(_, votes)| votes >= quorum) else { return common };
        sequences.retain_mut(|parts| parts.pop() == Some(part));
        common.push(part);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_most_addresses_share_is_spelled_out() {
        for (addresses, pattern) in [
            ("/shop/mug /shop/hat", Some("/shop/*")),
            ("std/fs/fn.read.html std/fn.drop.html", Some("std/**/fn.*.html")),
            ("/a/b/class-use/X.html /c/class-use/Y.html", Some("/**/class-use/*.html")),
            ("a/index.html b/index.html", Some("*/index.html")),
            ("book/ch01.html book/ch20.html", Some("book/ch*.html")),
            ("/item?id=1&from=/a /item?id=22&from=/b/c", Some("/item?id=*")),
            ("/n/1 /n/2 /n/3 /n/4 /about", Some("/n/*")),
            ("/æble/só", Some("/æble/só")),
            ("/a/b /c", None),
            ("1 2 3", None),
            ("", None),
        ] {
            let addresses: Vec<_> = addresses.split_whitespace().collect();
            assert_eq!(url_pattern(&addresses).as_deref(), pattern, "{addresses:?}");
        }
    }
}
