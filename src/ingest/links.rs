//! The links out of a document. A page has many, and few distinct targets, so they share their strings.

use indexmap::IndexSet;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Link<'a> {
    /// The target's id: a normalised URL, a path inside the loaded folder, or a collection's own id.
    /// Empty for a bare `#fragment`, which is checked but is no link in the graph.
    pub to: &'a str,
    /// Without the `#`; empty if there is none.
    pub fragment: &'a str,
    pub anchor: &'a str,
    pub nofollow: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Links {
    /// One that is spelled in two ways may be here twice.
    targets: Vec<String>,
    entries: Vec<Entry>,
    /// Each link's fragment and anchor, end to end.
    words: String,
}

#[derive(Debug, Clone, Copy)]
struct Entry {
    target: usize,
    /// Where its fragment starts, and where that and its anchor end, in the words.
    edges: [usize; 3],
    nofollow: bool,
}

impl Links {
    pub(crate) fn with_capacity(links: usize) -> Self {
        Self { entries: Vec::with_capacity(links), ..Self::default() }
    }

    /// Gives the target's number.
    pub(crate) fn add_target(&mut self, to: String) -> usize {
        self.targets.push(to);
        self.targets.len() - 1
    }

    /// `target` is a number that [`Links::add_target`] gave.
    pub(crate) fn push(&mut self, target: usize, fragment: &str, anchor: &str, nofollow: bool) {
        let start = self.words.len();
        self.words.extend([fragment, anchor]);
        self.entries.push(Entry {
            target,
            edges: [start, start + fragment.len(), self.words.len()],
            nofollow,
        });
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn targets(&self) -> &[String] {
        &self.targets
    }

    pub(crate) fn targets_mut(&mut self) -> &mut [String] {
        &mut self.targets
    }

    pub(crate) fn mark_nofollow(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.nofollow = true);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Link<'_>> {
        self.numbered().map(|(_, link)| link)
    }

    /// Each link with the number of its target.
    pub(crate) fn numbered(&self) -> impl Iterator<Item = (usize, Link<'_>)> {
        self.entries.iter().map(|&Entry { target, edges: [start, middle, end], nofollow }| {
            let (fragment, anchor) = (&self.words[start..middle], &self.words[middle..end]);
            (target, Link { to: &self.targets[target], fragment, anchor, nofollow })
        })
    }

    /// Roughly the bytes of memory that it holds.
    pub(super) fn weight(&self) -> usize {
        let targets: usize = self.targets.iter().map(|to| size_of::<String>() + to.len()).sum();
        targets + size_of_val(self.entries.as_slice()) + self.words.len()
    }
}

impl PartialEq for Links {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<'a> FromIterator<Link<'a>> for Links {
    fn from_iter<I: IntoIterator<Item = Link<'a>>>(given: I) -> Self {
        let (mut links, mut targets) = (Self::default(), IndexSet::new());
        for link in given {
            links.push(targets.insert_full(link.to).0, link.fragment, link.anchor, link.nofollow);
        }
        Self { targets: targets.into_iter().map(str::to_owned).collect(), ..links }
    }
}
