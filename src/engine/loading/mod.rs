//! Documents into the index from files, and out of it for other tools.

mod load;

pub(crate) use load::{Loaded, Material};
