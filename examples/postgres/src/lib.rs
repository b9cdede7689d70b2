//! A bank's accounts in PostgreSQL. Nothing here knows of the config, which reaches it all the same.

pub mod db;
