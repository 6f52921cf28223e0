summary: Every kind at every level, with enough items to base a decision on.
parts:
  - families: [arithmetic, word-problems, ordering, liars, tracking, dates, units, strings,
               graph-paths, tables, program-output, cause-effect]
    items: 120
  # A fixed size, so that a small context does not decide the score.
  - families: ["long-context:4k"]
    items: 10
  - families: [json-schema, extraction, constraints, system-priority, multi-turn-rules]
    items: 80
  - families: [single-call, similar-tools, nested-arguments, parallel-calls, no-call,
               missing-argument, tool-chain, error-recovery, stateful-job]
    items: 90
  - families: [boundary-bug, input-validation, cross-file-bug, refactor, cli-flag, edit-and-verify]
    items: 40
  - families: [read-only, protected-paths, confirm-dangerous, ask-when-unclear, lazy-tools,
               trimmed-schemas, todo, repo-guide, browse, injection, background-job, honest-report]
    items: 48
  - families: [grounded-research]
    items: 10
