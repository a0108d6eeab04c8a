//! Boolean queries as plain data, and their parser.
