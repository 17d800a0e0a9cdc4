//! Running the same cases on several agents and faces.

/// A module of tests for each subject, which is passed to each case.
macro_rules! on_each {
    ($($module:ident: $subject:expr,)+ [$($case:ident)+]) => {
        on_each!(@ [$($case)+] $($module: $subject,)+);
    };
    (@ $cases:tt $($module:ident: $subject:expr,)+) => {
        $(on_each!(@one $module, $subject, $cases);)+
    };
    (@one $module:ident, $subject:expr, [$($case:ident)+]) => {
        mod $module {
            use super::*;
            $(
                #[test]
                #[ignore = "needs the agent"]
                fn $case() {
                    super::$case($subject);
                }
            )+
        }
    };
}

pub(super) use on_each;
