//! Commands for loading.

pub(super) const COMMANDS: &[crate::interp::Command] = &[];
