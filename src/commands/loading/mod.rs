//! Commands for loading.
