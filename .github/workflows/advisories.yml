name: advisories

on:
  push:
    branches: [main]
  pull_request:
  # An advisory can appear while nothing here changes.
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

jobs:
  advisories:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - run: cargo install cargo-deny --locked
      - run: cargo deny --workspace --locked check advisories
