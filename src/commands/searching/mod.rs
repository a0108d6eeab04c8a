//! Commands for searching.

pub(super) const COMMANDS: &[crate::interp::Command] = &[];
