//! Having glibc return freed memory to the system. Other allocators need no telling.

#[cfg(target_env = "gnu")]
mod glibc {
    use std::ffi::c_int;

    pub const M_TRIM_THRESHOLD: c_int = -1;
    pub const M_MMAP_THRESHOLD: c_int = -3;

    // SAFETY: these are glibc's own signatures, and neither takes a pointer.
    unsafe extern "C" {
        pub safe fn malloc_trim(pad: usize) -> c_int;
        pub safe fn mallopt(setting: c_int, value: c_int) -> c_int;
    }
}

/// Left to itself, glibc raises these limits to fit the largest block ever freed, and then each worker's
/// arena keeps that much for good. Comes before any thread starts.
pub fn limit_hoarding() {
    #[cfg(target_env = "gnu")]
    {
        glibc::mallopt(glibc::M_MMAP_THRESHOLD, 1 << 20);
        glibc::mallopt(glibc::M_TRIM_THRESHOLD, 2 << 20);
    }
}

/// Frees something large, whose many small parts would otherwise keep their pages.
pub fn give_back<T>(large: T) {
    drop(large);
    #[cfg(target_env = "gnu")]
    glibc::malloc_trim(0);
}
