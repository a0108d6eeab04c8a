//! Commands for crawling.
