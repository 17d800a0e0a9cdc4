//! The system boundary that several processes share: descriptors, sockets, files and processes.

pub mod binary;
pub mod channel;
pub mod files;
pub mod log;
pub mod memory;
pub mod process;
pub mod run;
pub mod stream;
