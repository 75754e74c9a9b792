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

    fn expand(&self, list: &str) -> Result<Vec<String>, String> {
        match hostlist::parse(list, MAX_NAMES - self.expanded) {
            Ok(names) => Ok(names.iter().collect()),
            Err(hostlist::Error::TooMany(_)) => Err(too_many()),
            Err(error) => Err(format!("'{list:.80}' is no list such as gpu[001-256]: {error}")),
        }
    }

    pub fn names(&mut self, list: &Spanned<String>) -> Result<Vec<String>, Mistake> {
        let names = self.expand(list.get_ref()).map_err(|why| Mistake::at(list, why))?;
        self.count(names.len() as u64).map_err(|why| Mistake::at(list, why))?;
        Ok(names)
    }

    /// A switch's name may hold spaces and commas, so only brackets make a list.
    fn expand_brackets(&self, text: &str) -> Result<Vec<String>, String> {
        if text.contains('[') { self.expand(text) } else { Ok(vec![text.to_owned()]) }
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
