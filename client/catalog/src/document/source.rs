//! The files of a description.

use url::Url;

/// A file, and where it came from.
#[derive(Clone, Debug)]
pub struct Source {
    pub location: Url,
    pub bytes: Vec<u8>,
}

impl Source {
    pub(crate) fn name(&self) -> String {
        name_of(&self.location)
    }
}

/// An address as errors show it: without the parts that may hold a secret.
pub fn name_of(location: &Url) -> String {
    match location.to_file_path() {
        Ok(path) if location.scheme() == "file" => path.display().to_string(),
        _ => format!(
            "{}://{}",
            location.scheme(),
            &location[url::Position::BeforeHost..url::Position::AfterPath]
        ),
    }
}
