//! Documents into the index from files, and out of it for other tools.

mod export;
mod load;

pub(crate) use export::ExportFormat;
pub(crate) use load::{Loaded, Material};
