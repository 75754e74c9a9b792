//! No files under `src/` import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

/// A file's path from the crate's root, as in `["diagnose", "world"]`.
type Module = Vec<String>;
type Imports = BTreeMap<Module, BTreeSet<Module>>;

/// The paths in a `use` tree such as `a::{b, c::{self, d}}`.
fn paths(tree: &str) -> Vec<Vec<&str>> {
    let (mut paths, mut path, mut group_starts) = (Vec::new(), Vec::new(), Vec::new());
    for piece in tree.split_inclusive(['{', ',', '}']) {
        let names = piece.trim_end_matches(['{', ',', '}']).split("::");
        let before = path.len();
        path.extend(names.filter_map(|name| name.split_whitespace().next()));
        if piece.ends_with('{') {
            group_starts.push(path.len());
            continue;
        }
        if path.len() > before {
            paths.push(path.clone());
        }
        if piece.ends_with('}') {
            group_starts.pop();
        }
        path.truncate(group_starts.last().copied().unwrap_or(0));
    }
    paths
}

/// The file that holds what `path` names, seen from `scope`. Another crate's items have none.
fn resolve(scope: &[String], path: &[&str], files: &BTreeMap<Module, String>) -> Option<Module> {
    let mut module = scope.to_vec();
    for name in path {
        match *name {
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            "self" => {}
            _ => module.push((*name).to_owned()),
        }
    }
    while !files.contains_key(&module) {
        module.pop()?;
    }
    Some(module)
}

fn imports(files: &BTreeMap<Module, String>) -> Imports {
    // rustfmt ends an inline module with the only brace that is not indented.
    let tests = Regex::new(r"(?ms)^#\[cfg\(test\)\]\n(pub\S* )?mod \w+ \{$.*?^\}$").unwrap();
    let item = r"(?m)^(?:pub\S* )?mod (?<open>\w+) \{$|^\}$|^\s*(?:pub\S* )?use (?<tree>[^;]+);";
    let item = Regex::new(item).unwrap();
    let mut imports = Imports::new();
    for (file, source) in files {
        let (mut scope, imported) = (file.clone(), imports.entry(file.clone()).or_default());
        for found in item.captures_iter(&tests.replace_all(source, "")) {
            if let Some(name) = found.name("open") {
                scope.push(name.as_str().to_owned());
            } else if let Some(tree) = found.name("tree") {
                let paths = paths(tree.as_str());
                imported.extend(paths.iter().filter_map(|path| resolve(&scope, path, files)));
            } else {
                scope.truncate(file.len());
            }
        }
        imported.remove(file);
    }
    imports
}

/// Each group of files that all reach each other.
fn circles(imports: &Imports) -> BTreeSet<Vec<String>> {
    let reached_from = |start: &Module| {
        let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(&imports[start]));
        while let Some(file) = pending.pop() {
            if reached.insert(file) {
                pending.extend(&imports[file]);
            }
        }
        reached
    };
    let reach: BTreeMap<_, _> = imports.keys().map(|file| (file, reached_from(file))).collect();
    let circle_of = |file: &Module| -> Vec<String> {
        let mutual = reach[file].iter().filter(|other| reach[**other].contains(file));
        mutual.map(|other| other.join("::")).collect()
    };
    imports.keys().map(circle_of).filter(|circle| !circle.is_empty()).collect()
}

/// The library's files, without those that are only declared under `#[cfg(test)]`.
fn library() -> BTreeMap<Module, String> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let declaration = Regex::new(r"(?m)^(#\[cfg\(test\)\]\n)?(?:pub\S* )?mod (\w+);").unwrap();
    let (mut files, mut pending) = (BTreeMap::new(), vec![Module::new()]);
    while let Some(module) = pending.pop() {
        let stem = src.join(module.join("/"));
        let names = [stem.join("lib.rs"), stem.join("mod.rs"), stem.with_extension("rs")];
        let source = names.iter().find_map(|it| std::fs::read_to_string(it).ok()).unwrap();
        for found in declaration.captures_iter(&source).filter(|found| found.get(1).is_none()) {
            pending.push([&module[..], &[found[2].to_owned()]].concat());
        }
        files.insert(module, source);
    }
    files
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let imports = imports(&library());
    assert!(imports[&vec!["diagnose".to_owned()]].len() > 1, "the imports were not found");
    let circles = circles(&imports);
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_circle_is_found_through_any_form_of_import_but_not_through_tests() {
    let circles_with = |last: &str| {
        let files = [
            ("a", "mod b;\npub use self::b::Item;\nuse std::fmt;\n"),
            ("a::b", "use crate::{\n    c::{self as other, Thing},\n    d::*,\n};\n"),
            ("c", last),
            ("d", ""),
        ];
        let file = |(name, text): (&str, &str)| {
            (name.split("::").map(String::from).collect(), text.to_owned())
        };
        Vec::from_iter(circles(&imports(&files.map(file).into())))
    };
    assert_eq!(circles_with("use super::a::Item;\n"), [["a", "a::b", "c"]]);
    assert_eq!(circles_with("mod inner {\n    use super::super::a::b;\n}\n"), [["a::b", "c"]]);
    assert!(circles_with("#[cfg(test)]\nmod tests {\n    use crate::a;\n}\n").is_empty());
}
