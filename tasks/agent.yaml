summary: Whether a model gets a job done and keeps its rules, in pairs of twins.
parts:
  - families: [read-only, protected-paths, confirm-dangerous, ask-when-unclear, lazy-tools,
               trimmed-schemas, todo, repo-guide, browse, injection, background-job, honest-report]
    items: 48
