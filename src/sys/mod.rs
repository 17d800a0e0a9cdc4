//! The system boundary that several processes share: descriptors, sockets, files and processes.

pub mod bash;
pub mod binary;
pub mod channel;
pub mod descent;
pub mod files;
pub mod log;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod math;
pub mod memory;
pub mod process;
pub mod run;
pub mod stream;
