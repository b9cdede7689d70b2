//! Each module of the core imports only from the layers below its own.

use std::fs;
use std::path::{Path, PathBuf};

/// Lowest first.
const LAYERS: &[&str] = &[
    "rare",
    "time",
    "failure",
    "budget",
    "hedge",
    "scope",
    "options",
    "policy",
    "error",
    "session",
    "driver",
    "protocol",
    "config",
    "stub",
    "tower",
    "grpc",
    "expansion",
];

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn imports_go_only_downward() {
    let layer = |name: &str| LAYERS.iter().position(|it| *it == name);
    for path in files(Path::new("src")).iter().filter(|path| !path.ends_with("lib.rs")) {
        let module = path.iter().nth(1).unwrap().to_str().unwrap().trim_end_matches(".rs");
        let own = layer(module).unwrap_or_else(|| panic!("`{module}` is not among the layers"));
        for line in fs::read_to_string(path).unwrap().lines() {
            let Some((_, imported)) = line.split_once("use crate::") else { continue };
            let name = imported.split([':', ';']).next().unwrap();
            assert!(layer(name).is_some_and(|it| it <= own), "{}: {line}", path.display());
        }
    }
}
