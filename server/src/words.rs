//! A phrase in both of the service's languages.

#[derive(Clone, Copy, Debug, Default)]
pub struct Words<T = &'static str> {
    pub en: T,
    pub zh: T,
}

impl<T> Words<T> {
    pub const fn new(en: T, zh: T) -> Self {
        Self { en, zh }
    }
}
