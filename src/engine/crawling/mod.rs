//! The engine's crawling.
