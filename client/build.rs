fn main() {
    // The macros that embed these do not tell cargo about them.
    println!("cargo:rerun-if-changed=../shared/messages");
}
