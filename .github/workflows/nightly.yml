name: Nightly

on:
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:

permissions: {}

concurrency: nightly

jobs:
  measure:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    permissions:
      contents: write
    outputs:
      has-site: ${{ steps.site.outcome == 'success' }}
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v4
      - run: |
          git config --global --add safe.directory '*'
          git config --global user.name 'github-actions[bot]'
          git config --global user.email '41898282+github-actions[bot]@users.noreply.github.com'
          ci/data-branch.sh fetch
      - run: ci/nightly.sh >>"$GITHUB_STEP_SUMMARY"
        env:
          TARE_FORMAT: markdown
          TARE_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      # A regression fails the step above, and is when the history and the site matter most.
      - run: ci/data-branch.sh push
        if: ${{ !cancelled() }}
      - uses: actions/upload-pages-artifact@v3
        id: site
        if: ${{ !cancelled() && hashFiles('build/site/index.html') != '' }}
        with:
          path: build/site

  analyse:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ci/lint.sh --thorough
      - run: TARE_LONG_TESTS=1 ci/test.sh --tests-regex KeepingUp
        if: ${{ !cancelled() }}

  publish:
    needs: measure
    if: ${{ !cancelled() && needs.measure.outputs.has-site == 'true' }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v4
        id: pages
