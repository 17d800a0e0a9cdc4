//! Returning memory to the system.

/// Frees something large. glibc would keep the pages of its many small parts for itself.
pub fn give_back<T>(large: T) {
    drop(large);
    #[cfg(target_env = "gnu")]
    {
        // SAFETY: this is glibc's own signature, and the call is sound with any argument on any thread.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
