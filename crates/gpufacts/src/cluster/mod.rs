//! Comparing machines, and describing one to a scheduler.
