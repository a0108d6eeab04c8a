//! Links between the files of a folder, which may be a site as wget or a browser saved it.

use std::borrow::Cow;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use url::Url;

use super::catalog::{Catalog, File};
use crate::ingest::address::unescaped;

const FILE_SCHEME: &str = "file://";

/// What a saved page's name may have after the path that links use.
const ENDINGS: [&str; 5] = ["/index.html", ".html", "/index.htm", ".gz", ".htm"];

/// The URL that a file's relative links are resolved against.
pub(super) fn url_of(full_path: &str) -> Option<Url> {
    const SPECIAL: &AsciiSet = &CONTROLS.add(b'%').add(b'?').add(b'#').add(b'\\').add(b' ');
    Url::parse(&format!("{FILE_SCHEME}/{}", utf8_percent_encode(full_path.trim_start_matches('/'), SPECIAL)))
        .ok()
}

/// The path of a link that [`url_of`] resolved to a file, with its query if it has one.
pub(super) fn path_of(target: &str) -> Option<Cow<'_, str>> {
    let path = target.strip_prefix(FILE_SCHEME).filter(|path| path.starts_with('/'))?;
    Some(unescaped(path))
}

/// Whether `target`, which is no document, is nonetheless on disk: a picture, say, or a PDF.
/// `id` and `file` are those of the document that links to it.
pub(crate) fn linked_file_exists(id: &str, file: &str, target: &str) -> bool {
    file.strip_suffix(id).is_some_and(|folder| Path::new(folder).join(target).exists())
}

/// Turns the URLs that one page links to into ids.
pub(super) struct Mirror<'a> {
    pub catalog: &'a Catalog,
    pub page: &'a File,
}

impl Mirror<'_> {
    pub fn rewrite(&self, target: &mut String) {
        let id = match path_of(target) {
            Some(path) => Some(self.id_of_path(&path)),
            None => self.id_of_url(target).map(Cow::from),
        };
        if let Some(id) = id {
            target.clear();
            target.push_str(&id);
        }
    }

    fn id_of_path(&self, path: &str) -> Cow<'_, str> {
        let folder = self.page.folder();
        // A link from the site's root: that root is the loaded folder, or one inside or above it.
        let from_a_root = || {
            let roots = self.page.full_path.match_indices('/').map(|(end, _)| &self.page.full_path[..end]);
            let (inside, above): (Vec<_>, Vec<_>) = roots.partition(|root| root.len() + 1 >= folder.len());
            inside.iter().take(2).chain(above.iter().rev()).find_map(|root| self.find(&[root, path].concat()))
        };
        if let Some(id) =
            self.find(path).or_else(|| if path.starts_with(folder) { None } else { from_a_root() })
        {
            return id.into();
        }
        // Not among the files, so it gets the id that it would have if it were loaded later.
        let path = path.split('?').next().unwrap_or(path);
        let index = if path.ends_with('/') { "index.html" } else { "" };
        let top_folder = folder.match_indices('/').nth(1).map_or(folder, |(end, _)| &folder[..=end]);
        let inside = path
            .strip_prefix(folder)
            .or_else(|| path.strip_prefix('/').filter(|_| !path.starts_with(top_folder)));
        match inside {
            Some(inside) if self.page.id().len() == self.page.full_path.len() => {
                [folder, inside, index].concat()
            }
            inside => [inside.unwrap_or(path), index].concat(),
        }
        .into()
    }

    /// wget keeps each host's pages in a folder named after it.
    fn id_of_url(&self, url: &str) -> Option<&str> {
        let host_and_path = unescaped(url.split_once("://")?.1);
        let host = host_and_path.split('/').next()?;
        let around = self.page.full_path.rfind(&format!("/{host}/")).map(|at| &self.page.full_path[..=at]);
        self.find(&[around.unwrap_or(self.page.folder()), &host_and_path].concat())
    }

    /// The file that a server would give for `path`, or that wget would have saved it as.
    fn find(&self, path: &str) -> Option<&str> {
        let saved_as = |path: &str| {
            let stem = path.trim_end_matches('/');
            let with_ending = |ending| self.catalog.id_of(&[stem, ending].concat());
            self.catalog.id_of(path).or_else(|| ENDINGS.into_iter().find_map(with_ending))
        };
        saved_as(path).or_else(|| {
            let (bare, query) = path.split_once('?')?;
            let index = if bare.ends_with('/') { "index.html" } else { "" };
            saved_as(&format!("{bare}{index}?{query}")).or_else(|| saved_as(bare))
        })
    }
}
