summary: Search an invented web, and write cited findings and a page.
parts:
  - families: [grounded-research]
    levels: 1-6
