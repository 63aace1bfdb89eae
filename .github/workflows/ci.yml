name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - uses: mamba-org/setup-micromamba@v2
      - name: Install the oldest Rust that is supported
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt --target aarch64-unknown-linux-gnu
          rustup default "$version"
      - name: Let the tests use perf and the browser's sandbox
        run: sudo sysctl kernel.perf_event_paranoid=1 kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
