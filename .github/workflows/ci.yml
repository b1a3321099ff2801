name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup default stable
      - run: cargo build --locked
      - run: cargo test --locked

  # The lints, the real-window tests and the Python package, on the oldest Rust that Cargo.toml allows.
  everything:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: |
          oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$oldest" --profile default
          rustup default "$oldest"
      - run: .ci/run

  # The library with no features: its manual's examples, and on WebAssembly.
  core:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: rustup default stable && rustup target add wasm32-unknown-unknown
      - run: cargo test --locked --no-default-features --doc
      - run: cargo test --locked --no-default-features --test core
      - run: tests/wasm/run
