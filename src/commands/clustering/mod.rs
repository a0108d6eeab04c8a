//! Commands for clustering.

pub(super) const COMMANDS: &[crate::interp::Command] = &[];
