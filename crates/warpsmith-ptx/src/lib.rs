//! Parses PTX text into a typed syntax tree.
