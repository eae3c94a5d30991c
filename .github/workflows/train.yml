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
        model: ${{ fromJSON(inputs.corpus && '["cantor", "bachbot", "crbm"]' || '["cantor", "bachbot"]') }}
    env:
      MODEL: ${{ matrix.model }}
      CORPUS: ${{ matrix.model == 'crbm' && inputs.corpus || '' }}
      EPOCHS: ${{ inputs.epochs }}
      PIECES: 300
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/set-up
      - name: Train a candidate
        run: >-
          python -m generator train "$MODEL" --out "candidate/$MODEL" --seed "$GITHUB_RUN_NUMBER"
          --minutes 290 ${EPOCHS:+"--epochs=$EPOCHS"} ${CORPUS:+"--corpus=$CORPUS"}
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
