//! A layer's run-time `do_not_retry` list.

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Names {
    /// The list takes the place of those below it. Otherwise it adds to them.
    pub(crate) replaces: bool,
    pub(crate) list: Vec<String>,
}

impl Names {
    pub(crate) fn add(&mut self, names: impl IntoIterator<Item: AsRef<str>>) {
        let mut seen: std::collections::HashSet<String> = self.list.iter().cloned().collect();
        let names = names.into_iter().map(|name| name.as_ref().to_owned());
        self.list.extend(names.filter(|name| seen.insert(name.clone())));
    }

    pub(crate) fn merge(&self, above: &Self) -> Self {
        if above.replaces {
            return above.clone();
        }
        let mut merged = self.clone();
        merged.add(&above.list);
        merged
    }

    pub(crate) fn is_set(&self) -> bool {
        self.replaces || !self.list.is_empty()
    }
}
