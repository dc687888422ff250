name: platforms

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-amd64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: darwin-amd64, runner: macos-15-intel }
          - { target: darwin-arm64, runner: macos-15 }
          - { target: windows-amd64, runner: windows-2025, suffix: .exe }
          - { target: windows-arm64, runner: windows-11-arm, suffix: .exe }
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      TARGET: ${{ matrix.target }}
      BINARY: binaries/yuan-${{ matrix.target }}${{ matrix.suffix }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: dtolnay/rust-toolchain@stable
      - run: cargo test --workspace --locked
      - run: python packaging/release.py compile --targets "$TARGET" --out binaries
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: binaries
      - name: Run it, with its daemon and the system's keychain
        run: python packaging/tests/smoke.py "$PWD/$BINARY"
      - name: Run it through a link, with a settings file beside it
        if: runner.os == 'macOS'
        working-directory: packaging
        run: |
          python -c 'import sys, settings, pathlib; settings.Settings("9.0.0", "", "").write(pathlib.Path(sys.argv[1]))' "../$BINARY.settings"
          ln -s "../$BINARY" yuan
          test "$(./yuan --version)" = "yuan 9.0.0"
      - name: Publish two versions to a folder
        if: runner.os == 'Windows'
        run: |
          choco install minisign --version 0.11 --no-progress
          minisign -G -W -s test.key -p test.pub
          for version in 1.0.0 1.1.0; do
            python packaging/release.py build --binaries binaries --version "$version" --url http://127.0.0.1:8765 --key test.key
            python packaging/release.py publish site --key test.key
          done
      - name: Install, Chinese text and upgrade, in Windows PowerShell 5.1 under code page 936
        if: runner.os == 'Windows'
        shell: powershell
        run: |
          $server = Start-Process python '-m http.server 8765 --bind 127.0.0.1 --directory site' -PassThru
          Start-Sleep 5
          try { packaging/tests/windows.ps1 -Address http://127.0.0.1:8765 } finally { Stop-Process $server }
