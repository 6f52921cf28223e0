name: simplebench
description: Benchmark language models, and fail if one is worse than its baseline.

inputs:
  models:
    description: The models to run, as PROVIDER/NAME or names from simplebench.toml.
    required: true
  suite:
    description: The suites or files to run. By default, those of `simplebench run`.
    default: ""
  options:
    description: Other options of `simplebench run`, such as --max-slowdown 0.2 or --fail-under 0.6.
    default: ""
  promote:
    description: If true, this run replaces the baselines. It needs the default branch.
    default: "false"
  name:
    description: Gates with the same name share their baselines. By default, the suite.
    default: ""
  baseline-branch:
    description: The branch that holds the baselines. If empty, none are kept.
    default: simplebench-baselines
  sandbox:
    description: Where model-written code runs.
    default: docker
  extras:
    description: The extras to install, such as litellm,images.
    default: ""
  token:
    description: The token that reads and writes the baseline branch.
    default: ${{ github.token }}

outputs:
  results:
    description: The folder with junit.xml, report.html and each run.
    value: ${{ steps.install.outputs.folder }}/results

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install simplebench
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_EXTRAS: ${{ inputs.extras }}
        INPUT_SANDBOX: ${{ inputs.sandbox }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/simplebench-XXXXXX")
        "$PYTHON" -P -m venv "$folder/venv"
        "$folder/venv/bin/pip" install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" \
          "$GITHUB_ACTION_PATH${INPUT_EXTRAS:+[$INPUT_EXTRAS]}"
        if [[ $INPUT_SANDBOX == docker ]]; then
          docker pull --quiet python:3.12-slim || echo "::warning::Coding items will lack a sandbox."
        fi
        printf 'folder=%s\nartifact=%s\n' "$folder" "${folder##*/}" >> "$GITHUB_OUTPUT"

    - name: Fetch the baselines
      shell: bash
      env:
        WORK_FOLDER: ${{ steps.install.outputs.folder }}
        INPUT_BASELINE_BRANCH: ${{ inputs.baseline-branch }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: |
        "$WORK_FOLDER/venv/bin/python" -P -m simplebench.cli.action fetch

    # This step runs model-written code, so it does not get the token.
    - name: Run the gate
      shell: bash
      env:
        WORK_FOLDER: ${{ steps.install.outputs.folder }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        INPUT_MODELS: ${{ inputs.models }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_PROMOTE: ${{ inputs.promote }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_BASELINE_BRANCH: ${{ inputs.baseline-branch }}
        INPUT_SANDBOX: ${{ inputs.sandbox }}
      run: |
        "$WORK_FOLDER/venv/bin/python" -P -m simplebench.cli.action gate

    # One model's failure does not keep another from getting its baseline.
    - name: Save new baselines
      if: ${{ !cancelled() && steps.install.outcome == 'success' }}
      shell: bash
      env:
        WORK_FOLDER: ${{ steps.install.outputs.folder }}
        INPUT_PROMOTE: ${{ inputs.promote }}
        INPUT_BASELINE_BRANCH: ${{ inputs.baseline-branch }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: |
        "$WORK_FOLDER/venv/bin/python" -P -m simplebench.cli.action save

    - name: Upload the results
      if: ${{ always() && steps.install.outcome == 'success' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.install.outputs.artifact }}
        path: ${{ steps.install.outputs.folder }}/results
