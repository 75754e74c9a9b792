//! JSON a line at a time, so that a document may be cut off, filtered, or mixed with others' lines.

use super::json_tokens::{Token, tokens};

/// No tool nests its objects as deep, or has as many values in one list.
const MAX_DEPTH: usize = 16;
const MAX_VALUES: usize = 64;

/// A key with its value as text. A list's values have commas between them.
pub struct Member {
    /// The key of the object that it is in.
    pub section: String,
    pub key: String,
    /// None where an object starts.
    pub value: Option<String>,
}

#[derive(Default)]
pub struct Members {
    /// The keys of the objects that are open.
    path: Vec<String>,
    key: Option<String>,
    list: Option<Vec<String>>,
}

impl Members {
    fn member(&self, key: String, value: Option<String>) -> Member {
        let mut above = self.path.iter().rev().cloned();
        // Both mlxlink and ethtool put some values into an object of their own.
        let is_wrapped = matches!(key.as_str(), "value" | "values");
        let key = if is_wrapped { above.next().unwrap_or(key) } else { key };
        Member { section: above.next().unwrap_or_default(), key, value }
    }

    /// Gives `take` the members that end in `line`, up to where it ceases to be JSON.
    pub fn read(&mut self, line: &str, mut take: impl FnMut(Member)) {
        for token in tokens(line) {
            match token {
                Token::Open => {
                    let key = self.key.take().unwrap_or_default();
                    take(self.member(key.clone(), None));
                    if self.path.len() == MAX_DEPTH {
                        self.path.remove(0);
                    }
                    self.path.push(key);
                    self.list = None;
                }
                Token::Close => drop(self.path.pop()),
                Token::OpenList => self.list = Some(Vec::new()),
                Token::CloseList => {
                    if let (Some(list), Some(key)) = (self.list.take(), self.key.take()) {
                        take(self.member(key, Some(list.join(","))));
                    }
                }
                Token::Key(key) => (self.key, self.list) = (Some(key.into()), None),
                Token::Value(value) => {
                    if let Some(list) = &mut self.list {
                        list.push(value.into());
                        list.truncate(MAX_VALUES);
                    } else if let Some(key) = self.key.take() {
                        take(self.member(key, Some(value.into())));
                    }
                }
            }
        }
    }

    /// Whether `line` starts as a line of JSON would, here.
    pub fn may_read(&self, line: &str) -> bool {
        line.starts_with(['"', '{', '}', '[', ']'])
            || self.list.is_some() && line.starts_with(['t', 'f', '-']) && !line.contains(':')
            || self.list.is_some() && line.starts_with(|c: char| c.is_ascii_digit())
    }
}
