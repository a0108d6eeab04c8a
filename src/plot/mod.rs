//! Pictures, for a terminal or as SVG.
