//! Commands for ranking.

pub(super) const COMMANDS: &[crate::interp::Command] = &[];
