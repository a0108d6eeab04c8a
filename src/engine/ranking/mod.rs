//! The engine's ranking.
