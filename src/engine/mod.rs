//! The shared engine.

pub(crate) mod clustering;
pub(crate) mod crawling;
pub(crate) mod loading;
pub(crate) mod ranking;
mod searching;
mod store;

pub use store::Engine;
