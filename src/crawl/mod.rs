//! The crawler: it turns seeds into documents, politely, and keeps a ledger from which it can go on.

mod contents;
mod crawler;
mod frontier;
mod job;
mod ledger;
mod manners;
mod net;
mod options;
mod priority;
mod probe;
mod report;
mod rests;
mod robots;
mod scope;
mod seeds;
mod sitemap;
mod store;
mod traps;
mod visit;
mod zoo;

pub(crate) use crawler::{crawl, refresh};
pub(crate) use ledger::{Fetch, History, Outcome, stored_options};
pub(crate) use options::{DEFAULT_AGENT, External, Header, Options, Priority, Reach, parse_proxy};
pub(crate) use probe::{fetch_pages, fetch_robots};
pub(crate) use report::{Ending, Report};
pub(crate) use rests::recall_rests;
pub(crate) use robots::Robots;
pub(crate) use scope::parse_pattern;
pub(crate) use seeds::{Seeds, seed_url};
pub(crate) use store::{Attachments, Store};
