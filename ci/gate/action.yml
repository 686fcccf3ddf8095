name: tare gate
description: Compares a pull request's Google Benchmark program, or any command, with that of its merge base.

inputs:
  build:
    description: The shell command that builds the program. It runs in a fresh copy of each side.
    required: true
  program:
    description: The path of the Google Benchmark program that it makes.
    default: ''
  exec:
    description: In place of a program, any shell command to time. It runs in each copy.
    default: ''
  prepare:
    description: A shell command that runs before each run of that command, and is not timed.
    default: ''
  filter:
    description: Which benchmarks to run, as a regular expression. All by default.
    default: ''
  budgets:
    description: A file of budgets that the pull request must keep.
    default: ''
  flags:
    description: More flags for tare compare, such as --strict, with spaces between them.
    default: ''
  comment:
    description: Whether to keep a comment on a pull request that is not from a fork.
    default: 'true'
  name:
    description: Tells several uses in one workflow apart, so that each keeps a comment of its own.
    default: ''

runs:
  using: composite
  steps:
    # Inputs go through the environment, so that none is ever pasted into a script.
    - name: Compare with the merge base
      shell: bash
      env:
        BUILD: ${{ inputs.build }}
        PROGRAM: ${{ inputs.program }}
        EXEC: ${{ inputs.exec }}
        PREPARE: ${{ inputs.prepare }}
        FILTER: ${{ inputs.filter }}
        BUDGETS: ${{ inputs.budgets }}
        FLAGS: ${{ inputs.flags }}
        BASE: ${{ github.event.pull_request.base.sha }}
      run: |
        rm -f "$RUNNER_TEMP/comparison.md"
        read -ra flags <<<"$FLAGS"
        "$GITHUB_ACTION_PATH/../gate.sh" --build "$BUILD" --program "$PROGRAM" --exec "$EXEC" \
          ${FILTER:+--filter "$FILTER"} ${PREPARE:+--prepare "$PREPARE"} \
          --budgets "$BUDGETS" --base "$BASE" --out "$RUNNER_TEMP/comparison.md" "${flags[@]}"

    # A fork's token cannot comment. The action in ci/comment posts this from another workflow.
    - uses: actions/upload-artifact@v4
      if: always()
      with:
        name: comparison${{ inputs.name }}
        path: ${{ runner.temp }}/comparison.md
        overwrite: true
        retention-days: 7

    # A step of its own, so that the token is not in the environment of the pull request's code, and
    # so that it runs even if the first step was killed.
    - name: Comment
      if: always() && inputs.comment == 'true' && github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository
      shell: bash
      continue-on-error: true
      env:
        COMMIT: ${{ github.event.pull_request.head.sha }}
        GH_REPO: ${{ github.repository }}
        GH_TOKEN: ${{ github.token }}
        TARE_GATE_NAME: ${{ inputs.name }}
      run: '"$GITHUB_ACTION_PATH/../comment.sh" "$RUNNER_TEMP/comparison.md" "$COMMIT"'
