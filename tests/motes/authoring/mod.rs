//! Effects that are made in code, and what Motes says about an effect that is valid but mistaken.
