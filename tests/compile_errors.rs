//! The mistakes in `ui/`, and what `cargo check` says of each.

use std::fs;
use std::path::Path;

#[rustversion::attr(not(stable(1.95)), ignore = "the snapshots hold the wording of rustc 1.95")]
#[test]
fn each_mistake_gives_its_message() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/*.rs");
    // The notes of these depend on the feature.
    if cfg!(feature = "config") {
        cases.compile_fail("tests/ui-config/*.rs");
    }
}

fn assert_alone(snapshot: &Path) {
    let text = fs::read_to_string(snapshot).unwrap();
    let is_diagnostic = |line: &&str| line.starts_with("error") || line.starts_with("warning");
    assert_eq!(text.lines().filter(is_diagnostic).count(), 1, "{}", snapshot.display());
}

#[test]
fn each_error_comes_alone() {
    let files = fs::read_dir("tests/ui").unwrap().map(|entry| entry.unwrap().path());
    let snapshots: Vec<_> = files.filter(|path| path.extension().unwrap() == "stderr").collect();
    assert!(snapshots.len() >= 30);
    for path in snapshots {
        assert_alone(&path);
    }
}
