name: Train

on:
  schedule:
    - cron: "41 5 2 * *"
  workflow_dispatch:
    inputs:
      corpus:
        description: A folder of melodies in the repository; without one, crbm is left alone
        type: string
      epochs:
        description: Epochs (each model's own number if empty)
        type: string

permissions: {}

concurrency:
  group: train
  cancel-in-progress: false

jobs:
  train:
    runs-on: ubuntu-latest
    timeout-minutes: 355
    permissions:
      contents: write # commits promoted weights
    strategy:
      fail-fast: false
      matrix:
        model: ${{ fromJSON(inputs.corpus && '["cantor", "hymnal", "bachbot", "crbm"]' || '["cantor", "hymnal", "bachbot"]') }}
    env:
      MODEL: ${{ matrix.model }}
      CORPUS: ${{ matrix.model == 'crbm' && inputs.corpus || matrix.model == 'hymnal' && 'hymn-sources' || '' }}
      SETTING: ${{ matrix.model == 'hymnal' && 'files_of=models/hymnal/card.json' || '' }}
      EPOCHS: ${{ inputs.epochs }}
      PIECES: 300
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/set-up
        with:
          torch: true
      # Of these hymnals, only the files that the shipped card lists are trained on.
      - if: matrix.model == 'hymnal'
        uses: actions/checkout@v7
        with:
          repository: freehymns/hymns
          ref: 0a46f24f7d706d822ce400d16b3738f200903043
          sparse-checkout: music
          path: hymn-sources/freehymns
          persist-credentials: false
      - if: matrix.model == 'hymnal'
        uses: actions/checkout@v7
        with:
          repository: mzealey/openhymnal
          ref: d35811b2d5c9b0bbc5887d60a2936454815416e8
          sparse-checkout: Complete
          path: hymn-sources/openhymnal
          persist-credentials: false
      - if: matrix.model == 'hymnal'
        uses: actions/checkout@v7
        with:
          repository: axelberndt/Neues-Thueringer-Choralbuch-digital
          ref: 7e5c85d513a11aa5b79d7c5e3c9d05389863bba4
          sparse-checkout: MEI
          path: hymn-sources/thueringer
          persist-credentials: false
      - name: Train a candidate
        run: >-
          python -m generator train "$MODEL" --out "candidate/$MODEL" --seed "$GITHUB_RUN_NUMBER"
          --minutes 290 ${EPOCHS:+"--epochs=$EPOCHS"} ${CORPUS:+"--corpus=$CORPUS"}
          ${SETTING:+"--set=$SETTING"}
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.model }}
          path: candidate
          retention-days: 14
      - name: Promote it if it is as good
        run: >-
          python -m generator promote "$MODEL" --candidate candidate --count "$PIECES"
          ${CORPUS:+"--corpus=$CORPUS"} >> "$GITHUB_STEP_SUMMARY"
      - name: Commit promoted weights
        run: python -m generator keep "$MODEL" --branch "$GITHUB_REF_NAME"
