//! The lessons that are built into the program.

macro_rules! course {
    ($($number:literal $name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../../scripts/lessons/", $number, "-", $name, ".md")))),+]
    };
}

/// Each lesson's name and text, in the order to take them.
pub(crate) const COURSE: &[(&str, &str)] = course![
    1 "matrix",
    2 "postings",
    3 "operators",
    4 "stems",
    5 "phrases",
    6 "tfidf",
    7 "precision",
    8 "pagerank",
];
