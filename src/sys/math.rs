//! The few functions of the system's maths library that our libraries call. With them here, no start has to load it.

macro_rules! provide {
    ($($name:ident($($argument:ident),+)),+) => {$(
        // SAFETY: each has the name, signature and meaning of C's.
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: f64),+) -> f64 {
            libm::$name($($argument),+)
        }
    )+};
}

provide!(log(x), log10(x), pow(x, y));
