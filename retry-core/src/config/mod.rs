//! Policies in config files.

mod duration;
mod options;
mod section;
mod settings;
mod value;
#[cfg(feature = "yaml")]
mod yaml;

#[cfg(feature = "yaml")]
pub use yaml::YamlError;
