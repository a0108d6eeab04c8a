//! The scripts' parser.
