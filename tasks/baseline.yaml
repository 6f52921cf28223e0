summary: A quick first look, with short and easy answer, instruction and tools items.
parts:
  - families: [arithmetic, word-problems, ordering, liars, tracking, dates, units, strings,
               graph-paths, tables, program-output, cause-effect]
    levels: 1-3
    items: 20
  - families: [json-schema, extraction, constraints, system-priority, multi-turn-rules]
    levels: 1-3
    items: 5
  - families: [single-call, parallel-calls, no-call, tool-chain, similar-tools]
    levels: 1-3
    items: 5
