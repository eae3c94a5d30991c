name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04 # its FluidSynth is older than 2.5, which the reference renderer needs
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
        with:
          torch: true
      - run: bash .ci/run

  # What a new user gets: the newest libraries, no torch, and a system of their own.
  site:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: macos-latest, python: "3.12" }
          - { system: windows-latest, python: "3.12" }
          - { system: ubuntu-latest, python: "3.x" }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      - run: python -m pip install .
      - name: Build a site, add to it, and harmonize a tune
        run: |
          python -c "import importlib.util as u; assert not u.find_spec('torch')"
          python -m generator build --count 8 --seed first
          python -m generator build --count 1 --seed second
          python -m generator archive verify
          python -c "import json; assert len(json.load(open('output/pieces.json', 'rb'))) == 9"
          python -m generator harmonize examples/evening.abc --format musicxml,mid,svg,mp3,pdf
