//! The shared engine.

pub(crate) mod clustering;
pub(crate) mod crawling;
pub(crate) mod loading;
pub(crate) mod ranking;
mod searching;
mod store;
#[cfg(test)]
mod tests;

pub use store::Engine;
