//! How one score comes about, laid out as on a blackboard.

/// The last cells of the `rows`, with the `adjustments`, add up to the score.
#[derive(Debug, Clone, Default)]
pub(crate) struct Working {
    /// The model in one line, in the names of the columns and constants.
    pub formula: String,
    pub constants: Vec<(&'static str, f64)>,
    /// The names of each row's cells. The last is `product`.
    pub columns: &'static [&'static str],
    /// A term or a phrase, and its cells.
    pub rows: Vec<(String, Vec<f64>)>,
    /// Whatever adds to the score and belongs to no term.
    pub adjustments: Vec<(&'static str, f64)>,
}
