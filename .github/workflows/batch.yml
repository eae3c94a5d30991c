name: Batch # a night too large for one runner

on:
  workflow_dispatch:
    inputs:
      count:
        description: New pieces
        type: string
        default: "2000"
      seed:
        description: Seed (any text that has not been used)
        type: string
        required: true

permissions: {}

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    permissions:
      contents: read
    strategy:
      fail-fast: false # so that only a failed share has to be composed again
      matrix:
        shard: [1, 2, 3, 4, 5, 6, 7, 8]
    env:
      COUNT: ${{ inputs.count }}
      SEED: ${{ inputs.seed }}
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - name: Restore the archive # which tells whose turn it is among Bach's tunes
        run: python -m generator archive restore
      - name: Compose a share
        run: python -m generator build --count "$COUNT" "--seed=$SEED" --shard "$SHARD" --parts parts
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: parts
          if-no-files-found: ignore # a small count leaves some shards with nothing

  publish:
    needs: shard
    permissions:
      actions: write
      contents: write
      pages: write
      id-token: write
    uses: ./.github/workflows/nightly.yml
    with:
      count: ${{ inputs.count }}
      seed: ${{ inputs.seed }}
      parts: parts
