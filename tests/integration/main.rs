//! The command and the public functions, from outside. They are one program, since each costs a link.

mod command_line;
mod guides;
mod hard_logs;
mod layers;
mod lessons;
mod many_logs;
mod pool;
mod released;
mod risk;
mod sweep;
