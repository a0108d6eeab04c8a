//! `sample:zoo`: a small, made-up web site, and the server that is started for it.

mod pages;
mod server;
mod templates;

pub(super) use server::address;

pub(super) const HOST: &str = "zoo.test";
pub(super) const ORIGIN: &str = "http://zoo.test";
