//! Commands for crawling.

pub(super) const COMMANDS: &[crate::interp::Command] = &[];
