//! SMART notation for tf-idf weights: in `lnc.ltc`, the first triple is the documents' and the second the
//! query's. The letters are those of Manning, Raghavan and Schütze, figure 6.15.

use std::f64::consts::{LN_2, LN_10};
use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::index::{DocStats, Snapshot};

/// Of pivoted unique normalisation, as Singhal, Buckley and Mitra chose it.
const SLOPE: f64 = 0.2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Scheme {
    pub document: Triple,
    pub query: Triple,
}

/// How one side weighs a term: by its frequency, by its rarity, and by the size of the whole vector.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Triple {
    pub frequency: Frequency,
    pub rarity: Rarity,
    pub normalization: Normalization,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Frequency {
    Natural = b'n',
    Logarithm = b'l',
    Augmented = b'a',
    Boolean = b'b',
    LogAverage = b'L',
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Rarity {
    None = b'n',
    Idf = b't',
    Probabilistic = b'p',
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Normalization {
    None = b'n',
    Cosine = b'c',
    PivotedUnique = b'u',
    ByteSize = b'b',
}

/// The base of a scheme's logarithms.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Base {
    #[default]
    Ten,
    Two,
    E,
}

impl Base {
    pub fn log(self, x: f64) -> f64 {
        match self {
            Self::Ten => x.log10(),
            Self::Two => x.log2(),
            Self::E => x.ln(),
        }
    }

    /// The natural logarithm of the base.
    pub fn ln(self) -> f64 {
        match self {
            Self::Ten => LN_10,
            Self::Two => LN_2,
            Self::E => 1.0,
        }
    }

    /// 1 + log tf. Field weights can make a count less than 1, where the line through 0 takes over.
    pub fn damp(self, tf: f64) -> f64 {
        if tf <= 1.0 { tf } else { 1.0 + self.log(tf) }
    }
}

/// The counts of a whole vector, which the letters `a` and `L` measure each count against.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Spread {
    highest: f64,
    mean: f64,
}

impl Spread {
    pub fn of(counts: impl ExactSizeIterator<Item = f64>) -> Self {
        let terms = counts.len().max(1) as f64;
        let (highest, total) = counts.fold((0.0, 0.0), |(highest, total), tf| (tf.max(highest), total + tf));
        Self { highest, mean: total / terms }
    }

    pub fn of_document(stats: &DocStats) -> Self {
        Self {
            highest: stats.max_tf.into(),
            mean: f64::from(stats.length) / f64::from(stats.distinct.max(1)),
        }
    }
}

impl Frequency {
    /// For a `tf` above 0.
    pub fn weigh(self, tf: f64, spread: Spread, base: Base) -> f64 {
        match self {
            Self::Natural => tf,
            Self::Logarithm => base.damp(tf),
            Self::Augmented => 0.5 + 0.5 * tf / spread.highest.max(1.0),
            Self::Boolean => 1.0,
            Self::LogAverage => base.damp(tf) / base.damp(spread.mean.max(1.0)),
        }
    }
}

impl Rarity {
    /// For a term that `df` of the `documents` have, and at least one.
    pub fn weigh(self, df: f64, documents: f64, base: Base) -> f64 {
        match self {
            Self::None => 1.0,
            Self::Idf => base.log(documents / df),
            Self::Probabilistic => base.log((documents - df) / df).max(0.0),
        }
    }
}

impl Normalization {
    /// What to divide a vector's `weights` by: never 0. `characters` measures the text that it came from.
    pub fn divisor(
        self,
        weights: &[f64],
        snapshot: &Snapshot,
        characters: impl FnOnce() -> Result<usize>,
    ) -> Result<f64> {
        let divisor = match self {
            Self::None => 1.0,
            Self::Cosine => weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt(),
            Self::PivotedUnique => (1.0 - SLOPE) * pivot(snapshot)? + SLOPE * weights.len() as f64,
            Self::ByteSize => (characters()? as f64).sqrt(),
        };
        Ok(if divisor > 0.0 { divisor } else { 1.0 })
    }
}

/// The mean number of distinct terms in a document.
fn pivot(snapshot: &Snapshot) -> Result<f64> {
    let distinct = snapshot.live().iter().map(|doc| Ok(f64::from(snapshot.stats(doc)?.distinct)));
    let mean = || Ok(distinct.sum::<Result<f64>>()? / snapshot.len().max(1) as f64);
    snapshot.cached("SMART pivot", mean).map(|pivot| *pivot)
}

impl Triple {
    pub const LNC: Self =
        Self { frequency: Frequency::Logarithm, rarity: Rarity::None, normalization: Normalization::Cosine };
    pub const LTC: Self = Self { rarity: Rarity::Idf, ..Self::LNC };

    fn from_letters(letters: &str) -> Option<Self> {
        use Frequency::{Augmented, Boolean, LogAverage, Logarithm, Natural};
        use Normalization::{ByteSize, Cosine, PivotedUnique};
        let &[frequency, rarity, normalization] = letters.as_bytes() else { return None };
        let frequencies = [Natural, Logarithm, Augmented, Boolean, LogAverage];
        let rarities = [Rarity::None, Rarity::Idf, Rarity::Probabilistic];
        let normalizations = [Normalization::None, Cosine, PivotedUnique, ByteSize];
        Some(Self {
            frequency: frequencies.into_iter().find(|&it| it as u8 == frequency)?,
            rarity: rarities.into_iter().find(|&it| it as u8 == rarity)?,
            normalization: normalizations.into_iter().find(|&it| it as u8 == normalization)?,
        })
    }
}

impl Default for Scheme {
    fn default() -> Self {
        Self { document: Triple::LNC, query: Triple::LTC }
    }
}

/// One triple alone stands for both sides.
impl FromStr for Scheme {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (document, query) = text.split_once('.').unwrap_or((text, text));
        match (Triple::from_letters(document), Triple::from_letters(query)) {
            (Some(document), Some(query)) => Ok(Self { document, query }),
            _ => Err(Error::input(format!("`{text}` is no SMART scheme")).with_help(
                "write two triples, as in lnc.ltc: tf is n, l, a, b or L; df is n, t or p; \
                 normalisation is n, c, u or b",
            )),
        }
    }
}

impl fmt::Display for Triple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = [self.frequency as u8, self.rarity as u8, self.normalization as u8];
        letters.into_iter().try_for_each(|letter| write!(f, "{}", char::from(letter)))
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.document, self.query)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn schemes_are_read_back_and_the_case_of_l_matters() {
        for text in ["lnc.ltc", "Lnu.ltn", "apb.bnn", "nnn.ntc"] {
            assert_eq!(text.parse::<Scheme>().unwrap().to_string(), text);
        }
        assert_eq!("ltc".parse::<Scheme>().unwrap().to_string(), "ltc.ltc");
        for text in ["", "lnc.", "lnx.ltc", "lnc.ltc.ltc", "lnc-ltc", "éc.ltc"] {
            assert!(text.parse::<Scheme>().unwrap_err().help().unwrap().contains("n, t or p"), "{text}");
        }
    }
}
