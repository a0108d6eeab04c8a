//! Counting a page's start tags by name and set of classes.

use hashbrown::HashMap;

use crate::ingest::TagCount;

#[derive(Default)]
pub(super) struct TagCounter {
    counts: Vec<TagCount>,
    /// The place in `counts` of each "name classes" met, as written and as sorted.
    places: HashMap<Box<[u8]>, usize>,
    key: Vec<u8>,
}

impl TagCounter {
    pub(super) fn add(&mut self, name: &[u8], classes: &[u8]) {
        let written = if classes.is_empty() {
            name
        } else {
            self.key.clear();
            self.key.extend_from_slice(name);
            self.key.push(b' ');
            self.key.extend_from_slice(classes);
            &self.key
        };
        let place = match self.places.get(written) {
            Some(&place) => place,
            None => {
                let written = Box::from(written);
                let place = self.place_of(name, classes);
                self.places.insert(written, place);
                place
            }
        };
        self.counts[place].count += 1;
    }

    fn place_of(&mut self, name: &[u8], classes: &[u8]) -> usize {
        let (tag, classes) = (String::from_utf8_lossy(name), String::from_utf8_lossy(classes));
        let mut set: Vec<&str> = classes.split_ascii_whitespace().collect();
        set.sort_unstable();
        set.dedup();
        let class = set.join(" ");
        let sorted = [&*tag, &class].join(" ");
        *self.places.entry(sorted.trim_ascii_end().as_bytes().into()).or_insert_with(|| {
            self.counts.push(TagCount { tag: tag.into_owned(), class, count: 0 });
            self.counts.len() - 1
        })
    }

    pub(super) fn finish(self) -> Vec<TagCount> {
        self.counts
    }
}
