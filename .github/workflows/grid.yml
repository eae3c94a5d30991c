name: Grid # BachBot's hyperparameter grid, one share a runner

on:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 355
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4, 5, 6, 7, 8]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
        with:
          torch: true
      - run: python -m generator experiment bachbot-grid --shard "$SHARD" --parts parts
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: parts

  merge:
    needs: shard
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
        with:
          torch: true
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
          path: parts
      - run: python -m generator experiment bachbot-grid --merge --parts parts --out result
      - uses: actions/upload-artifact@v7
        with:
          name: bachbot-grid
          path: result
