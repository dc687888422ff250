//! Telling an action from a noun.

use crate::words::among;

/// Words that are verbs at the start of any name.
const PLAIN_VERBS: &str =
    "get list find fetch create add update edit modify set delete del remove save describe";
/// Words that are verbs at the end of a path, though many can also begin the name of a thing. These decide
/// commands' names; `risk` has the verbs that decide what is gated.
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

fn first_word(name: &str) -> &str {
    name.split('-').next().unwrap_or_default()
}

pub fn starts_with_plain_verb(name: &str) -> bool {
    among(first_word(name), PLAIN_VERBS)
}

pub fn starts_with_verb(name: &str) -> bool {
    starts_with_plain_verb(name) || among(first_word(name), ACTIONS)
}
