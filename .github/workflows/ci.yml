# Untested: this has never been run on GitHub. All the checks are in .ci/run.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    # .ci/run wants root on Debian, and bubblewrap's tests want user namespaces.
    container:
      image: node:20-bookworm
      options: --init --privileged --shm-size 1g
    steps:
      - uses: actions/checkout@v4
        with:
          # The install checks clone the checkout.
          fetch-depth: 0
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --system --add safe.directory '*'
      - run: .ci/run
