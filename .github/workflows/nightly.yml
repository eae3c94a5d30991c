name: Nightly

on:
  schedule:
    - cron: "23 3 * * *" # off the hour, when GitHub is less late
  workflow_dispatch:
    inputs:
      count:
        description: New pieces (0 only rebuilds)
        type: string
        default: "24"
      seed:
        description: Seed (today's date if empty; a seed adds its pieces once)
        type: string
  workflow_call: # batch.yml hands over the parts that its shards composed
    inputs:
      count:
        type: string
        required: true
      seed:
        type: string
        required: true
      parts:
        type: string
        required: true

permissions: {}

concurrency:
  group: nightly
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    permissions:
      contents: write # pushes the archive's branch
      pages: read # asks for the site's address
    env:
      COUNT: ${{ inputs.count || '24' }}
      SEED: ${{ inputs.seed }}
      PARTS: ${{ inputs.parts }}
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/set-up
      - id: pages
        uses: actions/configure-pages@v6
      - uses: actions/cache@v5 # saves time and nothing else
        with:
          path: ~/.cache/fermata
          key: products-${{ github.run_id }}
          restore-keys: products-
      - if: inputs.parts
        uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
          path: ${{ inputs.parts }}
      - name: Restore the archive
        run: python -m generator archive restore
      - name: Compose and build
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
        run: >-
          python -m generator build --count "$COUNT" ${SEED:+"--seed=$SEED"}
          ${PARTS:+"--parts=$PARTS"} --base-url "$BASE_URL" --summary "$GITHUB_STEP_SUMMARY"
      - name: Push the archive
        run: python -m generator archive push
      - uses: actions/upload-pages-artifact@v5
        with:
          path: output

  deploy:
    needs: build # so nothing is published that is not archived
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
