//! The zoo's pages, as written in `pages/`.
//!
//! A page starts with the line `/path | title`. Lines that start with `@` are
//! `@name value` facts, and the others are paragraphs. `[text](target)` is a link.

use super::templates::{self, Template};

const SECTIONS: [(&str, Template); 5] = [
    (include_str!("pages/visit.txt"), templates::guide),
    (include_str!("pages/animals.txt"), templates::animal),
    (include_str!("pages/news.txt"), templates::article),
    (include_str!("pages/keepers.txt"), templates::profile),
    (include_str!("pages/shop.txt"), templates::product),
];

pub(super) struct Page {
    pub path: &'static str,
    pub title: &'static str,
    lines: Vec<&'static str>,
    template: Template,
}

pub(super) fn all() -> Vec<Page> {
    let mut pages: Vec<Page> = Vec::new();
    for (source, template) in SECTIONS {
        for line in source.lines().filter(|line| !line.is_empty()) {
            match line.split_once(" | ").filter(|_| line.starts_with('/')) {
                Some((path, title)) => pages.push(Page { path, title, lines: Vec::new(), template }),
                None => pages.last_mut().into_iter().for_each(|page| page.lines.push(line)),
            }
        }
    }
    pages
}

impl Page {
    pub(super) fn html(&self) -> String {
        (self.template)(self)
    }

    /// Each fact's name, and its value as HTML.
    pub(super) fn facts(&self) -> impl Iterator<Item = (&'static str, String)> {
        let facts = self.lines.iter().filter_map(|line| line.strip_prefix('@')?.split_once(' '));
        facts.map(|(name, value)| (name, with_links(value)))
    }

    pub(super) fn fact(&self, name: &str) -> String {
        self.facts().find(|fact| fact.0 == name).map(|fact| fact.1).unwrap_or_default()
    }

    /// As HTML.
    pub(super) fn paragraphs(&self) -> impl Iterator<Item = String> {
        self.lines.iter().filter(|line| !line.starts_with('@')).map(|line| with_links(line))
    }
}

fn with_links(mut text: &str) -> String {
    let mut html = String::new();
    while let Some((before, rest)) = text.split_once('[')
        && let Some((anchor, rest)) = rest.split_once("](")
        && let Some((target, rest)) = rest.split_once(')')
    {
        html += &format!(r#"{before}<a href="{target}">{anchor}</a>"#);
        text = rest;
    }
    html + text
}
