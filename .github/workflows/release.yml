name: Release

# A tag makes a draft release with the downloads. Try them, then publish it by hand.
on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: write

env:
  CARGO_INCREMENTAL: 0
  GH_TOKEN: ${{ github.token }}

jobs:
  draft:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - name: Check that the tag is the version of both packages
        run: |
          for manifest in Cargo.toml python/Cargo.toml; do
            grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" "$manifest"
          done
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "navscope $GITHUB_REF_NAME" --notes "See CHANGELOG.md."

  program:
    needs: draft
    strategy:
      fail-fast: false
      matrix:
        include:
          # The C runtime is linked in, so that nothing else has to be installed.
          - { os: windows-latest, target: x86_64-pc-windows-msvc, flags: -C target-feature=+crt-static }
          - { os: macos-latest, target: universal-apple-darwin }
          # An older system, so that the program runs with an older glibc.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
    runs-on: ${{ matrix.os }}
    env:
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup update stable --no-self-update && rustup default stable
      - run: cargo test --locked --test cli
      - uses: taiki-e/upload-rust-binary-action@v1
        with:
          bin: navscope
          target: ${{ matrix.target }}
          archive: $bin-$tag-$target
          leading-dir: true
          include: README.md,CHANGELOG.md,LICENSE-MIT,LICENSE-APACHE,assets/fonts/OFL.txt,docs,scenes
          checksum: sha256
          locked: true
          token: ${{ github.token }}

  wheels:
    needs: draft
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
          - { os: macos-latest, target: universal2-apple-darwin }
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      # One wheel serves this Python and all later ones.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          rust-toolchain: stable
          args: --release --locked --manifest-path python/Cargo.toml --out wheels
      - run: python -m pip install pytest wheels/*.whl
      - run: python -m pytest python/tests
      - run: gh release upload "$GITHUB_REF_NAME" wheels/*.whl
