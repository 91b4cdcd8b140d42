//! Wrong code does not compile, and each message says the fix.

pub mod strict;

#[test]
fn mistakes_are_compile_errors() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
