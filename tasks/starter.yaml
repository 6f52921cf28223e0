summary: A first run of a few minutes, with the easiest tasks of all four kinds.
parts:
  - families: [routing, mail-extraction, cited-answers, long-document]
    levels: 1
    items: 12
  - families: [rewriting, json-schema, system-priority]
    levels: 1
    items: 6
  - families: [single-call, no-call]
    levels: 1
    items: 4
  - families: [boundary-bug, invented-spec]
    levels: 1
