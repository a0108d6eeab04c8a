//! Commands for ranking.
