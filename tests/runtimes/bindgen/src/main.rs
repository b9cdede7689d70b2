//! Does the work of `wasm-bindgen --target nodejs`, and builds far sooner than that tool.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("give a wasm module, and the folder for its bindings");
    };
    Bindgen::new().input_path(module).nodejs(true)?.generate(folder)
}
