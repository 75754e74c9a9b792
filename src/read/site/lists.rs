//! The site file's lists of names, such as `gpu[01-16]:mlx5_0`, expanded within a limit.

use std::ops::Range;

use toml::Spanned;

use crate::read::hostlist;
use crate::wire::number::grouped;

/// Of all lists together.
const MAX_NAMES: u64 = 1 << 19;

/// What is wrong, and where in the file.
pub struct Mistake {
    pub span: Range<usize>,
    pub message: String,
}

impl Mistake {
    pub fn at<T>(value: &Spanned<T>, message: impl ToString) -> Self {
        Self { span: value.span(), message: message.to_string() }
    }
}

#[derive(Default)]
pub struct Lists {
    expanded: u64,
}

fn too_many() -> String {
    format!("the file's lists have more than {} names", grouped(MAX_NAMES))
}

impl Lists {
    fn count(&mut self, names: u64) -> Result<(), String> {
        self.expanded += names;
        if self.expanded > MAX_NAMES { Err(too_many()) } else { Ok(()) }
    }

    /// Counts the names that operators take away, which cost as much as those that stay.
    fn expand(
        &mut self,
        list: &str,
        names: impl Fn(&str, u64) -> Result<Vec<String>, hostlist::Error>,
    ) -> Result<Vec<String>, String> {
        let names = names(list, MAX_NAMES - self.expanded).map_err(|error| match error {
            hostlist::Error::TooMany(_) => too_many(),
            error => format!("'{list:.80}' is no list such as gpu[001-256]: {error}"),
        })?;
        self.count(hostlist::upper_bound(list).saturating_sub(names.len() as u64))?;
        Ok(names)
    }

    pub fn names(&mut self, list: &Spanned<String>) -> Result<Vec<String>, Mistake> {
        let mistake = |why| Mistake::at(list, why);
        let names = self.expand(list.get_ref(), hostlist::names).map_err(mistake)?;
        self.count(names.len() as u64).map_err(mistake)?;
        Ok(names)
    }

    /// A switch's name may hold spaces and commas, so only brackets make a list.
    fn expand_brackets(&mut self, text: &str) -> Result<Vec<String>, String> {
        let sorted = |list: &str, most| Ok(hostlist::parse(list, most)?.iter().collect());
        if text.contains('[') { self.expand(text, sorted) } else { Ok(vec![text.to_owned()]) }
    }

    fn expand_ends(&mut self, list: &str) -> Result<Vec<String>, String> {
        let Some((nodes, ports)) = list.rsplit_once(':') else {
            let hosts = self.expand_brackets(list)?;
            return self.count(hosts.len() as u64).map(|()| hosts);
        };
        let (nodes, ports) = (self.expand_brackets(nodes)?, self.expand_brackets(ports)?);
        self.count(nodes.len() as u64 * ports.len() as u64)?;
        let of_node = |node: &String| Vec::from_iter(ports.iter().map(|it| format!("{node}:{it}")));
        Ok(nodes.iter().flat_map(of_node).collect())
    }

    /// Each node of `leaf[1-2]:[5-6]` with each of the ports, in rising order.
    pub fn ends(&mut self, list: &Spanned<String>) -> Result<Vec<String>, Mistake> {
        self.expand_ends(list.get_ref().trim()).map_err(|why| Mistake::at(list, why))
    }
}
