# A tag such as v0.1.0 builds a binary for each platform, and drafts a release that holds them.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux binary needs a glibc as new as its builder's, so those runners are old ones.
        include:
          - { runner: ubuntu-22.04, name: vcode-linux-amd64 }
          - { runner: ubuntu-22.04-arm, name: vcode-linux-arm64 }
          - { runner: macos-15-intel, name: vcode-macos-amd64 }
          - { runner: macos-15, name: vcode-macos-arm64 }
    runs-on: ${{ matrix.runner }}
    env:
      NAME: ${{ matrix.name }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 build --release --locked
      - name: Check that it is this version, and that its server starts
        run: |
          cp target/release/vcode "$NAME"
          export VCODE_HOME="$RUNNER_TEMP/vcode"
          test "$("./$NAME" --version)" = "vcode ${GITHUB_REF_NAME#v}"
          "./$NAME" tab new --shell
          "./$NAME" server stop
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: ${{ matrix.name }}

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum vcode-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes vcode-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
