//! A bank's accounts in a database. Nothing here knows of the config, which reaches it all the same.

pub mod db;
