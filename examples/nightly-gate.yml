name: Nightly model gate
on:
  schedule: [{cron: "17 3 * * *"}]
  workflow_dispatch: {inputs: {promote: {type: boolean, description: Replace the baselines}}}
jobs:
  gate:
    runs-on: ubuntu-latest
    permissions: {contents: write}
    steps:
      - uses: OWNER/simplebench@COMMIT
        with:
          models: openai/gpt-4.1-mini openai/gpt-4.1-nano
          suite: standard
          promote: ${{ inputs.promote }}
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
