name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      # The compile-error snapshots hold this version's wording.
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      # The runner's conda fetches the Temporal server.
      - run: echo "$CONDA/bin" >> "$GITHUB_PATH"
      - run: .ci/run
