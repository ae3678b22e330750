//! Piecework simulates distributed data jobs.
