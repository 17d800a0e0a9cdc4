//! The system boundary that several processes share: descriptors, sockets and the process table.

pub mod channel;
pub mod process;
pub mod stream;
