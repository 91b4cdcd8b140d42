//! Wrong code does not compile, and each message says the fix.

#[test]
fn mistakes_are_compile_errors() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
