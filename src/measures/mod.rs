//! How good a ranking is, by the definitions of trec_eval, and whether one is better than another.

mod judged;
mod measure;
mod significance;

use foldhash::HashMap;
use indexmap::IndexMap;

pub(crate) use judged::Judged;
pub(crate) use measure::Measure;
pub(crate) use significance::PairedTest;

/// What a system retrieved: by topic, in the order run, each document's id and score.
/// A topic that was run and found nothing has an empty list.
pub(crate) type Run = IndexMap<String, Vec<(String, f64)>>;

/// By topic, each judged document's grade: above 0 is relevant, and below 0 counts as not judged.
pub(crate) type Judgements = IndexMap<String, HashMap<String, i32>>;

/// The topics that were both run and judged, in the run's order.
pub(crate) fn judge<'a>(run: &'a Run, judgements: &Judgements) -> IndexMap<&'a str, Judged> {
    run.iter()
        .filter_map(|(topic, found)| Some((&**topic, Judged::new(found, judgements.get(&**topic)?))))
        .collect()
}
