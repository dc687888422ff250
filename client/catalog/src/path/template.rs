//! Paths and addresses with `{parameters}` in them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece<'a> {
    Literal(&'a str),
    Parameter(&'a str),
}

pub fn pieces(mut template: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let piece;
        (piece, template) = match template
            .strip_prefix('{')
            .and_then(|inner| inner.split_once('}'))
        {
            Some((name, rest)) => (Piece::Parameter(name), rest),
            None if template.is_empty() => return None,
            None => {
                let (literal, rest) = template.split_at(
                    template
                        .find('{')
                        .filter(|at| *at > 0)
                        .unwrap_or(template.len()),
                );
                (Piece::Literal(literal), rest)
            }
        };
        Some(piece)
    })
}

pub fn parameters(template: &str) -> impl Iterator<Item = &str> {
    pieces(template).filter_map(|piece| match piece {
        Piece::Parameter(name) => Some(name),
        Piece::Literal(_) => None,
    })
}

/// The path without the names of its parameters or a closing slash: `/items/{}`.
pub fn shape(path: &str) -> String {
    let spell = |piece| match piece {
        Piece::Literal(literal) => literal,
        Piece::Parameter(_) => "{}",
    };
    pieces(path.trim_end_matches('/')).map(spell).collect()
}

/// Its braces pair up, and nothing in it could lead away from the service's address.
pub fn is_well_formed(path: &str) -> bool {
    let sound = |piece| match piece {
        Piece::Literal(literal) => !literal.contains(['{', '}', '\\']),
        Piece::Parameter(name) => !name.is_empty() && !name.contains(['{', '/']),
    };
    let climbs = path
        .to_ascii_lowercase()
        .replace("%2e", ".")
        .split('/')
        .any(|segment| segment == "..");
    pieces(path).all(sound) && !climbs && !path.contains("://") && !path.contains(char::is_control)
}
