# This runs the pull request's own code, so it holds no secret and may write nothing. comment.yml
# posts what it finds.
name: Pull request

on: pull_request

permissions:
  contents: read

concurrency:
  group: pull-request-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run

  compare:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - id: own
        shell: bash
        run: |
          git config --global --add safe.directory '*'
          source ci/own-gate.env
          for input in build program filter budgets flags; do echo "$input=${!input}"; done >>"$GITHUB_OUTPUT"
      - uses: ./ci/gate
        with:
          build: ${{ steps.own.outputs.build }}
          program: ${{ steps.own.outputs.program }}
          filter: ${{ steps.own.outputs.filter }}
          budgets: ${{ steps.own.outputs.budgets }}
          flags: ${{ steps.own.outputs.flags }}
          comment: false
