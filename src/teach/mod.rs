//! The textbook's ways of working a query by hand.
