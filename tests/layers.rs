//! Imports point down the layers, and no modules of one folder import each other in a circle.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex::Regex;

/// What `lib.rs` declares. Each may import only those after it.
const LAYERS: &str = "service frontends runner client commands protocol tasks page backend drivers config \
    redact http suggest typed_url url_match json poll error seeded";

/// For each folder, the imports between its modules. A name that the folder's `mod.rs` exports is shared by them all.
type Imports = BTreeMap<String, BTreeSet<(String, String)>>;

/// Every `crate::` and `super::` path in the code, with its braces expanded.
fn paths(code: &str) -> Vec<Vec<&str>> {
    let tokens = Regex::new(r"//.*|\w+(?:::)?|[{},;]").unwrap();
    let (mut found, mut path, mut open) = (Vec::new(), Vec::new(), Vec::new());
    for token in tokens.find_iter(code).map(|token| token.as_str()) {
        match token {
            _ if path.is_empty() && !["crate::", "super::"].contains(&token) => {}
            "{" => open.push(path.len()),
            "}" => {
                open.pop();
                path.truncate(open.last().copied().unwrap_or(0));
            }
            "," => {}
            _ if token.ends_with("::") => path.push(token.trim_end_matches(':')),
            name => {
                found.push([&path[..], &[name]].concat());
                path.truncate(open.last().copied().unwrap_or(0));
            }
        }
    }
    found
}

fn collect(folder: &Path, parents: &[&str], imports: &mut Imports) {
    for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let mut module = [parents, &[file.file_stem().unwrap().to_str().unwrap()]].concat();
        module.retain(|name| !["mod", "lib", "main"].contains(name));
        if file.is_dir() {
            collect(&file, &module, imports);
        } else if file.extension().is_some_and(|ending| ending == "rs") {
            let code = fs::read_to_string(&file).unwrap();
            for path in paths(code.split("#[cfg(test)]\nmod tests {").next().unwrap()) {
                let ups = path.iter().take_while(|name| **name == "super").count();
                let target =
                    if ups == 0 { path[1..].to_vec() } else { [&module[..module.len() - ups], &path[ups..]].concat() };
                if let Some(depth) = module.iter().zip(&target).position(|(own, other)| own != other) {
                    imports
                        .entry(module[..depth].join("/"))
                        .or_default()
                        .insert((module[depth].into(), target[depth].into()));
                }
            }
        }
    }
}

fn imports() -> Imports {
    let mut imports = Imports::new();
    collect(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut imports);
    imports
}

#[test]
fn each_layer_imports_only_those_below_it() {
    let rank = |name: &str| {
        LAYERS.split_whitespace().position(|layer| layer == name).unwrap_or_else(|| panic!("add {name} to LAYERS"))
    };
    for (from, to) in &imports()[""] {
        assert!(rank(from) < rank(to), "{from} imports {to}, which is above it");
    }
}

#[test]
fn modules_of_one_folder_form_no_circle() {
    let mut circles = imports();
    circles.retain(|_, edges| {
        // An import that nothing leads to, or that leads nowhere, is in no circle.
        loop {
            let (sources, targets): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
            if edges.extract_if(.., |(from, to)| !targets.contains(from) || !sources.contains(to)).count() == 0 {
                return !edges.is_empty();
            }
        }
    });
    assert!(circles.is_empty(), "{circles:?}");
}
