//! A run-time list of failure types.

use std::collections::HashSet;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Names {
    /// The list takes the place of those below it. Otherwise it adds to them.
    pub(crate) replaces: bool,
    pub(crate) list: Vec<String>,
}

impl Names {
    /// A list that replaces those below it.
    pub(crate) fn only(names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut only = Self { replaces: true, list: Vec::new() };
        only.add(names);
        only
    }

    pub(crate) fn add(&mut self, names: impl IntoIterator<Item: AsRef<str>>) {
        let mut seen: HashSet<String> = self.list.iter().cloned().collect();
        let names = names.into_iter().map(|name| name.as_ref().to_owned());
        self.list.extend(names.filter(|name| seen.insert(name.clone())));
    }

    pub(crate) fn overlay(&mut self, above: &Self) {
        if above.replaces {
            self.clone_from(above);
        } else {
            self.add(&above.list);
        }
    }

    pub(crate) fn is_set(&self) -> bool {
        self.replaces || !self.list.is_empty()
    }
}
