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
      afresh:
        description: Start a new gallery (publish even if pieces of the live site would be lost)
        type: boolean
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
    outputs:
      build-id: ${{ steps.site.outputs.build-id }}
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
      - name: Fetch the studio's runtime, unless the cache has it
        run: python -m generator studio
        continue-on-error: true # the build then says why the site has no studio
        timeout-minutes: 10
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
          AFRESH: ${{ inputs.afresh || '' }}
        run: |
          [ -n "$AFRESH" ] || live=$BASE_URL
          python -m generator build --count "$COUNT" ${SEED:+"--seed=$SEED"} \
            ${PARTS:+"--parts=$PARTS"} --base-url "$BASE_URL" ${live:+"--live=$live"} \
            --summary "$GITHUB_STEP_SUMMARY"
      - name: Push the archive
        run: python -m generator archive push
      - id: site
        run: echo "build-id=$(cat output/build.txt)" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: output

  deploy:
    needs: build # so nothing is published that is not archived
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
      # Every night deploys under the same commit, which can succeed and leave the old site up.
      - name: Check that the live site is the one just built
        env:
          ADDRESS: ${{ steps.deployment.outputs.page_url }}
          BUILD_ID: ${{ needs.build.outputs.build-id }}
        run: |
          for try in $(seq 24); do # for longer than the ten minutes that Pages caches a file
            live=$(curl --fail --silent --location --max-time 15 \
              "${ADDRESS%/}/build.txt?$BUILD_ID-$try") || live=none
            [ "$live" = "$BUILD_ID" ] && exit 0
            sleep 30
          done
          echo "::error::$ADDRESS does not serve build $BUILD_ID; push any commit and run Nightly again"
          exit 1

  # GitHub turns schedules off after 60 days without activity. Enabling a workflow counts anew.
  keep-alive:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - name: Keep the schedules on, unless their owner has turned them off
        run: |
          for file in nightly.yml train.yml; do
            workflow=repos/$GITHUB_REPOSITORY/actions/workflows/$file
            case $(gh api "$workflow" --jq .state) in
              active | disabled_inactivity) gh api --method PUT "$workflow/enable" ;;
            esac
          done
