//! The visited set of a state-space search.
