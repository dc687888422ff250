//! Making secrets, and the hashes that are stored in their place.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use sha2::{Digest, Sha256};

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system gives random bytes");
    bytes
}

/// 256 random bits. The prefix lets secret scanners, and people, tell what it is.
pub fn token(prefix: &str) -> String {
    format!("{prefix}_{}", hex::encode(random::<32>()))
}

/// Groups of four characters, to be read and typed.
fn typeable(alphabet: &[u8], groups: usize) -> String {
    let unbiased = std::iter::repeat_with(random::<32>)
        .flatten()
        .filter_map(|byte| alphabet.get(usize::from(byte % 32)));
    let letters: Vec<_> = unbiased
        .map(|letter| char::from(*letter))
        .take(groups * 4)
        .collect();
    letters
        .chunks(4)
        .map(String::from_iter)
        .collect::<Vec<_>>()
        .join("-")
}

/// Consonants only, as RFC 8628 suggests, so that it spells no word.
pub fn user_code() -> String {
    typeable(b"BCDFGHJKLMNPQRSTVWXZ", 2)
}

pub fn password() -> String {
    typeable(b"abcdefghjkmnpqrstuvwxyz23456789", 5)
}

/// Enough for a random token, which cannot be guessed from its hash.
pub fn digest(secret: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(secret))
}

pub fn hash_password(password: &str) -> String {
    Argon2::default()
        .hash_password(password.as_bytes())
        .expect("argon2 takes any password under 4 GiB")
        .to_string()
}

/// Takes as long without a hash as with one, so that the time does not tell which accounts exist.
pub fn password_matches(password: &str, hash: Option<&str>) -> bool {
    match hash.and_then(|hash| PasswordHash::new(hash).ok()) {
        Some(hash) => Argon2::default()
            .verify_password(password.as_bytes(), &hash)
            .is_ok(),
        None => {
            std::hint::black_box(hash_password(password));
            false
        }
    }
}
