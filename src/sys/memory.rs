//! Having glibc return freed memory to the system. Other allocators need no telling.

/// Left to itself, glibc raises the first two limits to fit the largest block ever freed, and gives threads arenas of
/// their own, each of which keeps its greatest size for good. Comes before any thread starts.
pub fn limit_hoarding() {
    #[cfg(target_env = "gnu")]
    for (limit, value) in
        [(libc::M_MMAP_THRESHOLD, 1 << 20), (libc::M_TRIM_THRESHOLD, 2 << 20), (libc::M_ARENA_MAX, 1)]
    {
        // SAFETY: it takes no pointer, and no other thread is allocating.
        unsafe { libc::mallopt(limit, value) };
    }
}

/// Frees something large, whose many small parts would otherwise keep their pages.
pub fn give_back<T>(large: T) {
    drop(large);
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes no pointer, and locks what it trims.
    unsafe {
        libc::malloc_trim(0);
    }
}
