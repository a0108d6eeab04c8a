//! Commands that crawl, and that account for a crawl.

mod crawl;
mod ledger;
mod options;
mod robots;

use crate::interp::Command;

pub(super) const COMMANDS: &[Command] =
    &[crawl::CRAWL, crawl::REFRESH, ledger::FETCHES, ledger::FRONTIER, ledger::LINKS, robots::ROBOTS];
