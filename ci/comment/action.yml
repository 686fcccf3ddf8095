name: tare comment
description: In a workflow_run workflow, posts what the tare gate found. It runs no code of the pull request.

inputs:
  name:
    description: The name that the gate was given, if any.
    default: ''

runs:
  using: composite
  steps:
    # If the comparison died first there is nothing to download, and the comment says so.
    - uses: actions/download-artifact@v4
      continue-on-error: true
      with:
        name: comparison${{ inputs.name }}
        path: ${{ runner.temp }}/comparison${{ inputs.name }}
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ github.token }}
    - shell: bash
      env:
        COMMIT: ${{ github.event.workflow_run.head_sha }}
        GH_REPO: ${{ github.repository }}
        GH_TOKEN: ${{ github.token }}
        TARE_GATE_NAME: ${{ inputs.name }}
      run: '"$GITHUB_ACTION_PATH/../comment.sh" "$RUNNER_TEMP/comparison$TARE_GATE_NAME/comparison.md" "$COMMIT"'
