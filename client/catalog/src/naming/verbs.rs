//! Telling an action from a noun.

use super::outline::{Step, steps};
use crate::words::{among, kebab};

/// Words that are verbs at the start of any name.
const PLAIN_VERBS: &str =
    "get list find fetch create add update edit modify set delete del remove save describe";
/// Words that are verbs at the end of a path, though many can also begin the name of a thing.
const ACTIONS: &str = "abort accept ack acknowledge activate apply approve archive assign attach authenticate authorize ban \
    bind block calculate cancel capture change check checkin checkout claim clear clone close compare complete confirm \
    connect consume convert copy count deactivate decline decrypt deploy destroy detach disable disconnect dismiss dispatch \
    download duplicate enable encrypt evaluate exchange exec execute expire export finalize finish flush follow generate grant \
    import init insert install invite invoke join kill leave lock login logout lookup mark merge migrate move mute notify \
    pause pay pin ping preview print promote prune publish purge query reactivate rebuild receive redeliver refresh register \
    reject reload rename render renew reopen reorder rerun resend reset resize resolve restart restore resume retry revert \
    revoke rollback rotate run search send signin signout signup start stop submit subscribe suspend sync test toggle \
    transfer trigger unarchive unassign unban unbind unblock undo unfollow uninstall unlink unlock unpin unpublish \
    unsubscribe upgrade upload upsert validate verify void wipe";
const READING: &str =
    "get list find fetch search query describe count lookup retrieve read show filter page";
const DESTROYING: &str = "delete del remove destroy purge wipe erase drop truncate";
const CHANGING: &str = "create add update edit modify set save cancel revoke reset send enable disable start stop restart \
    execute publish logout sync import upload approve reject print";

fn first_word(name: &str) -> &str {
    name.split('-').next().unwrap_or_default()
}

pub fn starts_with_plain_verb(name: &str) -> bool {
    among(first_word(name), PLAIN_VERBS)
}

pub fn starts_with_verb(name: &str) -> bool {
    starts_with_plain_verb(name) || among(first_word(name), ACTIONS)
}

/// The words of the path's last segment, unless that is a parameter.
fn ending(path: &str) -> String {
    match steps(path).pop() {
        Some(Step::Word(name) | Step::Action(name)) => name,
        _ => String::new(),
    }
}

/// The verb of `delete-user` or `batch-delete`.
fn has_verb(name: &str, verbs: &str) -> bool {
    among(
        first_word(
            name.trim_start_matches("batch-")
                .trim_start_matches("bulk-"),
        ),
        verbs,
    )
}

pub fn sounds_destructive(path: &str) -> bool {
    has_verb(&ending(path), DESTROYING)
}

pub fn sounds_like_write(path: &str, summary: &str) -> bool {
    let name = ending(path);
    let changes = |name: &str| has_verb(name, CHANGING) || has_verb(name, DESTROYING);
    let is_action = starts_with_plain_verb(&name) || !name.contains('-');
    let opening = kebab(summary.split(' ').next().unwrap_or_default());
    // "Prints the label" is a verb; "Updates of a user" may be a noun, but then the path has it too.
    let says_so = changes(opening.trim_end_matches('s')) && !path.to_lowercase().contains(&opening);
    says_so || (is_action && changes(&name) && !among(opening.trim_end_matches('s'), READING))
}

pub fn sounds_like_read(path: &str, operation_id: &str) -> bool {
    let id = kebab(operation_id.rsplit(['/', '.']).next().unwrap_or_default());
    let name = ending(path);
    let changes = |name: &str| {
        name.split('-')
            .any(|word| among(word, CHANGING) || among(word, DESTROYING))
    };
    let ends_reading = among(
        name.rsplit('-').next().unwrap_or_default(),
        "list search query page",
    ) && !changes(&id);
    (has_verb(&name, READING) || ends_reading || (has_verb(&id, READING) && !changes(&id)))
        && !changes(&name)
}
