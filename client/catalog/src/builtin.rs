//! The descriptions that ship inside the binary.

use serde::Deserialize;

#[derive(Clone, Debug)]
pub struct Builtin {
    pub name: &'static str,
    pub document: Option<&'static [u8]>,
    pub overlay: Option<&'static [u8]>,
    /// Where to fetch the document: absolute, or relative to the base address.
    pub spec: Option<String>,
    pub base_url: Option<String>,
}

struct Folder {
    name: &'static str,
    addresses: &'static str,
    document: Option<&'static [u8]>,
    overlay: Option<&'static [u8]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Addresses {
    spec: Option<String>,
    base_url: Option<String>,
}

const FOLDERS: &[Folder] = include!(concat!(env!("OUT_DIR"), "/services.rs"));

pub fn builtins() -> Vec<Builtin> {
    FOLDERS.iter().map(Folder::read).collect()
}

pub fn builtin_named(name: &str) -> Option<Builtin> {
    FOLDERS
        .iter()
        .find(|folder| folder.name == name)
        .map(Folder::read)
}

impl Folder {
    fn read(&self) -> Builtin {
        let Addresses { spec, base_url } =
            serde_json::from_str(self.addresses).expect("an embedded service.json is valid");
        Builtin {
            name: self.name,
            document: self.document,
            overlay: self.overlay,
            spec,
            base_url,
        }
    }
}
