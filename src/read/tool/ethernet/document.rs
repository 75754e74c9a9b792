//! The one reader of JSON. It takes a line at a time, so that a document may be cut off.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::field::Field;
use super::row::Row;
use super::systems;
use crate::model::Name;
use crate::read::tool::json_tokens::{Token, tokens};
use crate::wire::interface::{self, InterfaceKind, System};

/// No system nests its objects as deep, or has as many values for one port.
const MAX_DEPTH: usize = 32;
const MAX_VALUES: usize = 1024;

/// Some of the documents, a bit for each.
type Documents = u32;

struct Member {
    document: Documents,
    path: Vec<&'static str>,
    fields: &'static [Field],
}

#[derive(Default)]
struct Index {
    marks: FxHashMap<&'static str, Documents>,
    /// By the last key that is no `*`.
    members: FxHashMap<&'static str, Vec<Member>>,
    systems: Vec<Option<System>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    for (system, it) in
        systems::ALL.iter().flat_map(|all| all.documents.iter().map(|it| (all.system, it)))
    {
        let document = 1 << index.systems.len();
        index.systems.push(system);
        it.marks.iter().for_each(|mark| *index.marks.entry(mark).or_default() |= document);
        for (path, fields) in it.members {
            let path: Vec<&str> = path.split('/').collect();
            let key = path.iter().rfind(|key| **key != "*").copied().unwrap_or_default();
            index.members.entry(key).or_default().push(Member { document, path, fields });
        }
    }
    index
});

#[derive(Default)]
struct Frame {
    key: Name,
    is_list: bool,
    /// The values within it that no port has taken.
    values: Vec<(Documents, Field, Name)>,
    /// Whether there were more.
    is_cut: bool,
}

impl Frame {
    fn append(&mut self, values: Vec<(Documents, Field, Name)>) {
        if self.values.len() < MAX_VALUES {
            self.values.extend(values);
        } else {
            self.is_cut |= !values.is_empty();
        }
    }
}

#[derive(Default)]
pub struct Reader {
    frames: Vec<Frame>,
    key: Option<Name>,
    marked: Documents,
}

/// A known document was given up.
#[derive(Debug, thiserror::Error)]
#[error("the JSON is more than {MAX_DEPTH} levels deep; the rest of it was skipped")]
pub struct TooDeep;

pub fn may_be_json(text: &str) -> bool {
    text.starts_with(['{', '}', '[', ']', '"'])
}

impl Reader {
    /// Whether it is within a known document.
    pub fn is_marked(&self) -> bool {
        self.marked != 0
    }

    pub fn system(&self) -> Option<System> {
        let marked =
            INDEX.systems.iter().enumerate().filter(|(index, _)| self.marked >> index & 1 == 1);
        marked.filter_map(|(_, system)| *system).next()
    }

    /// The key of the next value. In a list, that is the list's.
    fn take_key(&mut self) -> Name {
        let of_list = || Some(self.frames.last().filter(|it| it.is_list)?.key.clone());
        self.key.take().or_else(of_list).unwrap_or_default()
    }

    fn add(&mut self, key: &str, value: &str) {
        let Self { frames, .. } = self;
        let above = frames.iter().rev().find(|it| !it.is_list).map_or("", |it| it.key.as_str());
        let by_key =
            INDEX.members.get(key).into_iter().flatten().filter(|it| it.path.last() == Some(&key));
        let by_above = INDEX
            .members
            .get(above)
            .into_iter()
            .flatten()
            .filter(|it| it.path.last() == Some(&"*"));
        let mut found = Vec::new();
        for Member { document, path, fields } in by_key.chain(by_above) {
            let objects = frames.iter().rev().filter(|it| !it.is_list && !it.key.is_empty());
            let keys = || std::iter::once(key).chain(objects.clone().map(|it| it.key.as_str()));
            let pairs = || path.iter().rev().zip(keys());
            if pairs().filter(|(wanted, key)| *wanted == key || **wanted == "*").count()
                == path.len()
            {
                let mut texts: Vec<&str> =
                    pairs().filter(|(it, _)| **it == "*").map(|(_, key)| key).collect();
                texts.reverse();
                let texts = texts.into_iter().chain([value]);
                found.extend(
                    fields.iter().zip(texts).map(|(field, text)| (*document, *field, text.into())),
                );
            }
        }
        if let Some(frame) = frames.last_mut() {
            frame.append(found);
        }
    }

    fn row(&self, values: &[(Documents, Field, Name)]) -> Row {
        let mut row = Row::default();
        // The next hops of a route lie within it.
        let outer = self
            .frames
            .iter()
            .flat_map(|it| &it.values)
            .filter(|it| matches!(it.1, Field::Destination));
        for (_, field, text) in outer.chain(values).filter(|(of, ..)| of & self.marked != 0) {
            row.set(*field, text);
        }
        row
    }

    fn close(&mut self, keep: &mut impl FnMut(Row)) {
        let Some(frame) = self.frames.pop().filter(|it| !it.values.is_empty()) else { return };
        let is_port = |(of, field, _): &(Documents, Field, Name)| {
            of & self.marked != 0 && matches!(field, Field::Port | Field::Interface)
        };
        // Junos wraps each value in an object, which is no port's own.
        let is_wrapper = frame.values.len() == 1 && !self.frames.is_empty();
        let names_port = !frame.is_list && !is_wrapper && frame.values.iter().any(is_port);
        let kind = InterfaceKind::of(&frame.key);
        let is_keyed = interface::is_name(&frame.key)
            && !matches!(kind, InterfaceKind::Unknown | InterfaceKind::HostPort);
        let is_outermost = self.frames.iter().all(|it| it.is_list);
        if names_port || is_keyed || is_outermost {
            let mut row = self.row(&frame.values);
            if row.interface.name.is_empty() && is_keyed {
                row.interface.name = interface::in_full(&frame.key);
            }
            row.is_cut |= frame.is_cut && (names_port || is_keyed);
            keep(row);
        } else if let Some(parent) = self.frames.last_mut() {
            parent.is_cut |= frame.is_cut;
            parent.append(frame.values);
        }
    }

    /// Gives `keep` the rows that end in `line`.
    pub fn read(&mut self, line: &str, mut keep: impl FnMut(Row)) -> Result<(), TooDeep> {
        for token in tokens(line) {
            match token {
                Token::Open | Token::OpenList if self.frames.len() == MAX_DEPTH => {
                    return if std::mem::take(self).is_marked() { Err(TooDeep) } else { Ok(()) };
                }
                Token::Open | Token::OpenList => {
                    if self.frames.is_empty() && self.key.is_none() {
                        self.marked = 0;
                    }
                    let (key, is_list) = (self.take_key(), matches!(token, Token::OpenList));
                    self.frames.push(Frame { key, is_list, ..Frame::default() });
                }
                Token::Close | Token::CloseList => self.close(&mut keep),
                Token::Key(key) => {
                    self.marked |= INDEX.marks.get(&*key).copied().unwrap_or(0);
                    self.key = Some(key.as_ref().into());
                }
                Token::Value(value) => {
                    let key = self.take_key();
                    self.add(&key, &value);
                }
            }
        }
        Ok(())
    }

    pub fn finish(&mut self, mut keep: impl FnMut(Row)) {
        while !self.frames.is_empty() {
            self.close(&mut keep);
        }
    }
}
