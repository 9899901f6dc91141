# Notices a change in an agent CLI before users do.
name: Latest CLIs

on:
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  live:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # The tests make a network namespace, and bubblewrap a user namespace.
    container:
      image: python:3.11-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run test-latest
