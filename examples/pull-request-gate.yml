name: Prompt gate
on: {pull_request: {}, push: {branches: [main]}}
jobs:
  gate:
    runs-on: ubuntu-latest
    permissions: {contents: write}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: OWNER/simplebench@COMMIT
        with:
          models: openai/gpt-4.1-mini
          suite: tickets.csv
          options: --prompt careful.txt --expected category --fail-under 0.7
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
