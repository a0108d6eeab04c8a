//! The shared engine.

pub(crate) mod clustering;
pub(crate) mod crawling;
pub(crate) mod loading;
mod output_file;
pub(crate) mod ranking;
mod searching;
mod store;
#[cfg(test)]
mod tests;

pub(crate) use output_file::OutputFile;
pub use store::Engine;
