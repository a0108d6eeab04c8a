//! Everything that is indexed of a page, gathered in one pass over its tokens with no tree.

use url::Url;

use super::events::{self, Attribute, Tag, Visitor};
use super::links::{WrittenLinks, fragment_name};
use super::prose::{Prose, Role};
use super::tags::TagCounter;
use super::{Concern, Page};

/// A page with a script, no links and less text than this is taken to be drawn by the script.
const SCANT_TEXT: usize = 20;

pub(super) fn read(source: &str, url: Option<&Url>) -> Page {
    let (prose, links) = (Prose::with_capacity(source.len() / 3), WrittenLinks::for_page(source.len()));
    let mut reader = Reader { prose, links, ..Reader::default() };
    events::scan(source.as_bytes(), &mut reader);
    let Reader { mut page, prose, title, links, tags, has_script, .. } = reader;
    let document = &mut page.document;
    document.title = Prose::tidy(&title);
    (document.text, document.headings) = prose.finish();
    document.tags = tags.finish();
    links.resolve(url, &mut page);
    if has_script && page.document.text.len() < SCANT_TEXT && page.document.links.is_empty() {
        page.concerns.push(Concern::NeedsJavaScript);
    }
    page
}

#[derive(Default)]
struct Reader {
    page: Page,
    prose: Prose,
    title: Vec<u8>,
    title_state: TitleState,
    links: WrittenLinks,
    tags: TagCounter,
    /// How many hidden elements are open.
    hidden: usize,
    has_script: bool,
}

#[derive(Default, PartialEq)]
enum TitleState {
    #[default]
    Awaited,
    Open,
    Read,
}

impl Reader {
    fn anchor(&mut self, tag: &Tag) {
        self.links.close(self.prose.len());
        self.page.document.fragments.extend(tag.get(Attribute::Name).map(fragment_name));
        if let Some(href) = tag.get(Attribute::Href) {
            self.links.open(href, tag.lists(Attribute::Rel, "nofollow"), self.prose.len());
        }
    }

    fn meta(&mut self, tag: &Tag) {
        if tag.lists(Attribute::Name, "robots") || tag.lists(Attribute::Name, "wiq") {
            let says = |rule| tag.lists(Attribute::Content, rule) || tag.lists(Attribute::Content, "none");
            self.page.noindex |= says("noindex");
            self.page.nofollow |= says("nofollow");
        } else if tag.lists(Attribute::HttpEquiv, "refresh")
            && let Some(target) = tag.get(Attribute::Content).and_then(refresh_target)
        {
            self.links.add(target, b"", false);
        }
    }
}

/// The URL in `0; url='next.html'`.
fn refresh_target(content: &[u8]) -> Option<&[u8]> {
    let after_delay = content.iter().position(|byte| b";,".contains(byte))? + 1;
    let mut target = content[after_delay..].trim_ascii();
    if let Some((name, rest)) = target.split_at_checked(3)
        && name.eq_ignore_ascii_case(b"url")
    {
        target = rest.trim_ascii().strip_prefix(b"=").map_or(target, <[u8]>::trim_ascii);
    }
    match target {
        [] => None,
        [quote @ (b'\'' | b'"'), quoted @ ..] => quoted.split(|byte| byte == quote).next(),
        _ => Some(target),
    }
}

impl Visitor for Reader {
    fn start(&mut self, tag: &Tag) {
        self.tags.add(tag.name, tag.get(Attribute::Class).unwrap_or_default());
        self.page.document.fragments.extend(tag.get(Attribute::Id).map(fragment_name));
        match Role::of(tag.name) {
            Role::Hidden => self.hidden += 1,
            role if self.hidden == 0 => self.prose.open(role),
            _ => {}
        }
        let alt = || tag.get(Attribute::Alt).unwrap_or_default();
        match (tag.name, tag.get(Attribute::Href), tag.get(Attribute::Src)) {
            (b"a", ..) => self.anchor(tag),
            (b"img", ..) => self.links.picture(alt()),
            (b"area", Some(href), _) => self.links.add(href, alt(), tag.lists(Attribute::Rel, "nofollow")),
            (b"frame" | b"iframe", _, Some(src)) if !src.is_empty() => self.links.add(src, b"", false),
            (b"base", Some(href), _) => self.links.base(href),
            (b"link", Some(href), _) if tag.lists(Attribute::Rel, "canonical") => self.links.canonical(href),
            (b"meta", ..) => self.meta(tag),
            (b"script", ..) => self.has_script = true,
            (b"title", ..) if self.title_state == TitleState::Awaited && !tag.is_foreign => {
                self.title_state = TitleState::Open;
            }
            _ => {}
        }
    }

    fn end(&mut self, name: &[u8]) {
        match Role::of(name) {
            Role::Hidden => {
                self.hidden = self.hidden.saturating_sub(1);
                if self.title_state == TitleState::Open {
                    self.title_state = TitleState::Read;
                }
            }
            Role::Inline if name == b"a" => self.links.close(self.prose.len()),
            role if self.hidden == 0 => self.prose.close(role),
            _ => {}
        }
    }

    #[inline]
    fn text(&mut self, piece: &[u8]) {
        if self.hidden == 0 {
            self.prose.push(piece);
        } else if self.title_state == TitleState::Open {
            self.title.extend_from_slice(piece);
        }
    }
}
