# Builds the packages for a version's tag, tries them, and attaches them to a draft release.
# A person publishes the draft, and uploads to a registry if they wish.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      # It fetches the compiler that builds for an old C library.
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "v$(cargo pkgid | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"
      - run: cargo xtask dist
      - name: Install the packages and judge a command
        run: |
          python3 -m venv "$RUNNER_TEMP/python"
          "$RUNNER_TEMP/python/bin/pip" install --no-index target/dist/*.whl
          npm install --global --offline --prefix "$RUNNER_TEMP/npm" ./target/dist/kingsentry-*-*-*.tgz
          for prefix in python npm; do
            "$RUNNER_TEMP/$prefix/bin/king-ai" --version
            "$RUNNER_TEMP/$prefix/bin/clawsentry" explain --json 'rm -rf ~' | jq -e '.verdict == "deny"'
          done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: artifacts
      # Each build has made the same npm package for a registry, and one is kept.
      - run: |
          mkdir packages
          for file in artifacts/*/*; do cp "$file" packages; done
          (cd packages && sha256sum kingsentry* > SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "$GITHUB_REF_NAME" packages/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
