# A pull request from a fork may not comment, so this does it for them all. It runs only the default
# branch's code.
name: Comment

on:
  workflow_run:
    workflows: [Pull request]
    types: [completed]

permissions: {}

concurrency: comment-${{ github.event.workflow_run.head_sha }}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: read
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: comparison
          path: ${{ runner.temp }}/comparison
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - run: ci/comment.sh "$RUNNER_TEMP/comparison/comparison.md" "$COMMIT"
        env:
          COMMIT: ${{ github.event.workflow_run.head_sha }}
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
