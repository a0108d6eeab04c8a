//! The languages that wiq can stem, and what is particular to each.

use rust_stemmers::Algorithm;
use serde::{Deserialize, Serialize};

/// One row of the table below.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&'static str")]
pub(crate) struct Language(usize);

struct Row {
    name: &'static str,
    code: &'static str,
    algorithm: Algorithm,
    /// Letters of its alphabet that other languages would see as accented ones.
    own_letters: &'static str,
}

const fn row(name: &'static str, code: &'static str, algorithm: Algorithm, own_letters: &'static str) -> Row {
    Row { name, code, algorithm, own_letters }
}

const ROWS: [Row; 18] = [
    row("english", "en", Algorithm::English, ""),
    row("arabic", "ar", Algorithm::Arabic, ""),
    row("danish", "da", Algorithm::Danish, "æøå"),
    row("dutch", "nl", Algorithm::Dutch, ""),
    row("finnish", "fi", Algorithm::Finnish, "åäö"),
    row("french", "fr", Algorithm::French, ""),
    row("german", "de", Algorithm::German, "äöü"),
    row("greek", "el", Algorithm::Greek, ""),
    row("hungarian", "hu", Algorithm::Hungarian, "áéíóöőúüű"),
    row("italian", "it", Algorithm::Italian, ""),
    row("norwegian", "no", Algorithm::Norwegian, "æøå"),
    row("portuguese", "pt", Algorithm::Portuguese, ""),
    row("romanian", "ro", Algorithm::Romanian, "ăâîşţ"),
    row("russian", "ru", Algorithm::Russian, ""),
    row("spanish", "es", Algorithm::Spanish, "ñ"),
    row("swedish", "sv", Algorithm::Swedish, "åäö"),
    row("tamil", "ta", Algorithm::Tamil, ""),
    row("turkish", "tr", Algorithm::Turkish, "çğıöşü"),
];

impl Language {
    pub const ENGLISH: Language = Language(0);

    pub const NAMES: [&'static str; ROWS.len()] = {
        let mut names = [""; ROWS.len()];
        let mut at = 0;
        while at < ROWS.len() {
            names[at] = ROWS[at].name;
            at += 1;
        }
        names
    };

    pub fn named(name: &str) -> Option<Language> {
        ROWS.iter().position(|row| row.name.eq_ignore_ascii_case(name)).map(Language)
    }

    pub fn name(self) -> &'static str {
        ROWS[self.0].name
    }

    pub(super) fn algorithm(self) -> Algorithm {
        ROWS[self.0].algorithm
    }

    pub(super) fn owns(self, letter: char) -> bool {
        ROWS[self.0].own_letters.contains(letter)
    }

    /// The NLTK project's list.
    pub(super) fn stop_words(self) -> &'static [&'static str] {
        stop_words::lookup(ROWS[self.0].code).unwrap_or_default()
    }
}

impl TryFrom<String> for Language {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Language::named(&name).ok_or_else(|| format!("unknown language `{name}`"))
    }
}

impl From<Language> for &'static str {
    fn from(language: Language) -> Self {
        language.name()
    }
}
