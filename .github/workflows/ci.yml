name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # The oldest that Cargo.toml allows. A newer clippy may have new lints.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # The specs and the conformance tests drive these two.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: "20"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: cargo fmt --all --check
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings
      - if: runner.os != 'Windows'
        run: cargo test --locked --no-fail-fast
      # The tests that are left out start workers or Unix programs, or expect paths to be spelt with `/`.
      - if: runner.os == 'Windows'
        run: |
          cargo test --locked --no-fail-fast --workspace --exclude pat
          cargo test --locked --no-fail-fast --package pat --test language --test examples --test schemas \
            --test advice --test derivations --test hosts --test memory --test worlds --test repl

  install:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      # With its history, since Cargo clones from it.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: .ci/check-installs
      - run: .ci/release
      - uses: actions/upload-artifact@v4
        with:
          name: pat-${{ matrix.os }}
          path: target/dist/
