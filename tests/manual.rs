//! Each page of the manual is in rustdoc and the README, and its links work as a file and there.

use std::fs;
use std::path::Path;

/// The name and text of each page.
fn pages() -> Vec<(String, String)> {
    let paths = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    pages.map(|path| (name(&path), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn each_page_is_listed() {
    let rustdoc = concat!(include_str!("../src/lib.rs"), include_str!("../src/manual/mod.rs"));
    for (name, _) in pages() {
        let path = format!("docs/{name}");
        assert!(rustdoc.contains(&path), "{name} is not in rustdoc");
        assert!(include_str!("../README.md").contains(&path), "{name} is not in the README");
    }
}

#[test]
fn each_link_has_a_file_and_a_rustdoc_target() {
    for (name, text) in pages() {
        for (label, target) in text.lines().filter_map(|it| it.strip_prefix('[')?.split_once("]: "))
        {
            let file = target.split('#').next().unwrap();
            assert!(Path::new("docs").join(file).exists(), "{name}: there is no {file}");
            let in_rustdoc =
                include_str!("../src/manual/links.md").contains(&format!("[{label}]: "));
            assert!(in_rustdoc, "{name}: add [{label}] to src/manual/links.md");
        }
        for (target, _) in text.split("](").skip(1).filter_map(|rest| rest.split_once(')')) {
            let is_page = target.contains(".md") && !target.starts_with("https:");
            assert!(!is_page, "{name}: link to {target} by a label, so that it works in rustdoc");
        }
    }
}
