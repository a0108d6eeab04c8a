//! Grouping pages by template or by text.
//!
//! A page is a bag of [`Features`]. [`fit`] weights the bags, runs k-means and sums each cluster into
//! a [`Model`], which classifies further pages and learns from them one at a time.

mod agreement;
mod auto;
mod duplicates;
mod features;
mod fit;
mod kmeans;
mod model;
mod online;
mod parallel;
mod pattern;
mod points;
mod projection;
mod weighting;

pub(crate) use agreement::Agreement;
pub(crate) use duplicates::{Duplicate, PARTNERS, near_duplicates};
pub(crate) use features::{Basis, Corpus, Features};
pub(crate) use fit::{Centres, Fitted, Settings, fit, sample};
#[cfg(test)]
pub(crate) use fit::{DEFAULT_DEVIATIONS, DEFAULT_STARTS};
pub use model::Classification;
pub(crate) use model::Model;
pub use online::PageClusters;
pub(crate) use parallel::map_in_parallel;
pub(crate) use pattern::url_pattern;
pub(crate) use projection::Plane;
pub(crate) use weighting::Weighting;
