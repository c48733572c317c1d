//! The shape of the source: which module imports which, and who names terrain.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Each module, and the others that it imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// The files under `folder` of the checkout that ship, by their paths from there, and without their tests.
fn sources(folder: &str) -> BTreeMap<PathBuf, String> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    let (mut open, mut found, mut tests) = (vec![top.clone()], BTreeMap::new(), Vec::new());
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if ["rs", "glsl", "vert", "frag", "comp"]
            .iter()
            .any(|kind| path.extension() == Some(kind.as_ref()))
        {
            let (text, path) = (std::fs::read_to_string(&path).unwrap(), path.strip_prefix(&top).unwrap());
            let text = text.replace("\r\n", "\n");
            for rest in text.split("#[cfg(test)]\n").skip(1) {
                let module =
                    rest.lines().next().and_then(|line| line.split_once("mod ")?.1.strip_suffix(';'));
                tests.extend(module.map(|name| path.with_file_name(name)));
            }
            found.insert(path.to_owned(), text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned());
        }
    }
    found.retain(|path, _| !tests.iter().any(|tests| path.with_extension("").starts_with(tests)));
    assert!(!found.is_empty(), "{folder} has no sources");
    found
}

/// The first name of each path that `text` starts with: `a` of `a::b`, and `a` and `c` of `{a::{b}, c}`.
fn first_names(text: &str) -> Vec<&str> {
    fn name(text: &str) -> &str {
        text.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
    }
    let (mut depth, mut names) = (0, Vec::new());
    for (at, letter) in text.char_indices() {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        match (depth, letter) {
            (0, _) if at == 0 => return vec![name(text)],
            (0, _) => break,
            (1, '{' | ',') => names.push(name(&text[at + 1..])),
            _ => {}
        }
    }
    names
}

/// Among a crate's top-level modules. A name that `lib.rs` re-exports counts as the module that it is from.
fn imports(folder: &str) -> Imports {
    let (sources, mut imports) = (sources(folder), Imports::new());
    let exports =
        sources[Path::new("lib.rs")].split("pub use ").skip(1).filter_map(|rest| rest.split_once("::"));
    let homes: BTreeMap<_, _> = exports
        .flat_map(|(module, rest)| first_names(rest).into_iter().map(move |name| (name, module)))
        .collect();
    for (path, text) in &sources {
        let top = path.with_extension("").iter().next().unwrap().to_string_lossy().into_owned();
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let roots = ["crate::".to_owned(), "super::".repeat(depth)];
        let named = roots.iter().flat_map(|root| code.split(root.as_str()).skip(1)).flat_map(first_names);
        let others =
            named.map(|name| homes.get(name).unwrap_or(&name).to_string()).filter(|other| *other != top);
        imports.entry(top.clone()).or_default().extend(others);
    }
    imports
}

/// The modules that are on a circle of imports, or between two.
fn tangle(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        imports.values_mut().for_each(|others| others.retain(|other| before.contains_key(other)));
        imports.retain(|module, others| !others.is_empty() && before.values().any(|by| by.contains(module)));
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn the_programs_modules_form_no_circle() {
    let mut imports = imports("editor/app/src");
    assert_eq!(tangle(imports.clone()), Imports::new());
    imports.get_mut("app").unwrap().insert("cli".into());
    assert!(tangle(imports).contains_key("editor"), "a circle would go unseen");
}

#[test]
fn the_sessions_tools_and_actions_form_no_circle() {
    let mut imports = imports("editor/session/src");
    imports.retain(|module, _| ["actions", "tools", "terrain", "overlay"].contains(&module.as_str()));
    assert_eq!((imports.len(), tangle(imports)), (4, Imports::new()));
}

#[test]
fn only_its_own_files_and_the_list_of_plugins_name_terrain() {
    let mut naming = Vec::new();
    for (path, text) in ["engine", "editor", "shaders"].into_iter().flat_map(sources) {
        let may = |part: &str| {
            ["terrain", "plugins.rs", "plugins.glsl", "demo", "tests", "benchmark"]
                .iter()
                .any(|own| part.contains(own))
        };
        let names = |line: &&str| {
            let mut words = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            line.to_lowercase().contains("terrain")
                || words.any(|word| word == "Land" || word.starts_with("land_"))
        };
        if !may(&path.to_string_lossy()) {
            let lines = text.lines().filter(|line| !line.ends_with("mod terrain;")).filter(names);
            naming.extend(lines.map(|line| format!("{}: {line}", path.display())));
        }
    }
    assert!(naming.is_empty(), "{naming:#?}");
}
