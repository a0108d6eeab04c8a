//! Commands for teaching.

pub(super) const COMMANDS: &[crate::interp::Command] = &[];
