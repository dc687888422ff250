//! Crates, and the modules inside each, depend one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

use crate::support::files_under;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each crate's folder, and the crates that it may use.
const CRATES: [(&str, &str); 9] = [
    ("shared", ""),
    ("proto", "shared"),
    ("client/catalog", "shared"),
    ("client/jq", ""),
    ("client/sheets", "shared"),
    ("server", "shared"),
    ("daemon/engine", "shared"),
    ("daemon", "shared engine proto"),
    ("client", "shared catalog jq sheets"),
];

/// A path from the root of a crate.
type Name = Vec<String>;

/// What one module names. A bare re-export is no dependency, but leads to where an item really is.
#[derive(Default)]
struct Module {
    used: Vec<Name>,
    re_exported: Vec<Name>,
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        let names = match item.vis {
            Visibility::Inherited => &mut self.used,
            _ => &mut self.re_exported,
        };
        flatten(&item.tree, Vec::new(), names);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments = path.segments.iter();
        self.used
            .push(segments.map(|it| it.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    // The only inline modules are tests.
    fn visit_item_mod(&mut self, _: &ItemMod) {}

    fn visit_visibility(&mut self, _: &Visibility) {}
}

fn flatten(tree: &UseTree, mut prefix: Name, names: &mut Vec<Name>) {
    match tree {
        UseTree::Path(path) => {
            prefix.push(path.ident.to_string());
            flatten(&path.tree, prefix, names);
        }
        UseTree::Group(group) => {
            for tree in &group.items {
                flatten(tree, prefix.clone(), names);
            }
        }
        UseTree::Name(syn::UseName { ident, .. })
        | UseTree::Rename(syn::UseRename { ident, .. }) => {
            prefix.push(ident.to_string());
            names.push(prefix);
        }
        UseTree::Glob(_) => names.push(prefix),
    }
}

struct Crate(BTreeMap<Name, Module>);

impl Crate {
    fn parse(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let module = |(file, source): (String, String)| {
            let parts = file.trim_end_matches(".rs").split('/');
            let name = parts.filter(|part| !["mod", "lib"].contains(part));
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&source).unwrap());
            (name.map(str::to_owned).collect(), module)
        };
        Self(files.into_iter().map(module).collect())
    }

    /// The module that defines what `path` means inside the module `from`. A foreign path gives `from` itself.
    fn owner(&self, from: &Name, path: &[String]) -> Name {
        let Some((first, rest)) = path.split_first() else {
            return from.clone();
        };
        let child = [from, &path[..1]].concat();
        let mut re_exported = self.0[from].re_exported.iter();
        match first.as_str() {
            "crate" => self.owner(&Name::new(), rest),
            "super" => self.owner(&from[..from.len() - 1].to_vec(), rest),
            "self" => self.owner(from, rest),
            _ if self.0.contains_key(&child) => self.owner(&child, rest),
            _ => match re_exported.find(|name| name.len() > 1 && name.last() == Some(first)) {
                Some(original) if original != path => self.owner(from, original),
                _ => from.clone(),
            },
        }
    }

    /// The modules that are left once all that depend only on finished ones are taken away.
    fn circles(&self) -> Vec<String> {
        let mut left = BTreeMap::new();
        for (name, module) in &self.0 {
            let owners = module.used.iter().map(|path| self.owner(name, path));
            left.insert(
                name,
                owners.filter(|it| it != name).collect::<BTreeSet<_>>(),
            );
        }
        while let Some((&leaf, _)) = left
            .iter()
            .find(|(_, used)| !used.iter().any(|it| left.contains_key(it)))
        {
            left.remove(leaf);
        }
        left.keys().map(|name| name.join("::")).collect()
    }
}

#[test]
fn crates_depend_one_way() {
    for (name, allowed) in CRATES {
        let manifest =
            std::fs::read_to_string(Path::new(ROOT).join(name).join("Cargo.toml")).unwrap();
        for used in manifest
            .lines()
            .filter_map(|line| line.strip_prefix("yuan-")?.split(['.', ' ']).next())
        {
            assert!(
                allowed.split(' ').any(|it| it == used),
                "{name} must not use {used}"
            );
        }
    }
}

#[test]
fn modules_depend_one_way() {
    for (name, _) in CRATES {
        let folder = Path::new(ROOT).join(name).join("src");
        let sources = files_under(&folder).into_iter().filter_map(|path| {
            let file = path.strip_prefix(&folder).ok()?.to_str()?.to_owned();
            let is_source = file.ends_with(".rs") && !file.contains("tests");
            is_source.then(|| (file, std::fs::read_to_string(path).unwrap()))
        });
        assert_eq!(Crate::parse(sources).circles(), [""; 0], "in {name}");
    }
}

#[test]
fn a_circle_is_found_through_a_re_export() {
    let files = [
        ("lib.rs", "pub use crate::a::A;"),
        ("a.rs", "pub struct A(super::b::B);"),
        ("b/mod.rs", "use crate::{A, c::C};"),
        ("c.rs", "use std::fmt;"),
    ];
    let files = files.map(|(file, source)| (file.to_owned(), source.to_owned()));
    assert_eq!(Crate::parse(files).circles(), ["a", "b"]);
}
