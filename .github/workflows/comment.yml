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
    if: github.event.workflow_run.event == 'pull_request'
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
      - uses: ./ci/comment
