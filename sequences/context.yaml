summary: Prompt speed, decoding speed and accuracy as the prompt grows, up to the model's limit.
curve: context
defaults:
  level: 2  # the same task at every size: one hop through the document
  items: 5
  concurrency: 1
# Each size leaves room for a reply in a usual context: 2k, 4k, 8k and so on up to 128k.
steps:
  - {name: 1k, suite: "long-context:1k", prompt_tokens: 1000}
  - {name: 3k, suite: "long-context:3k", prompt_tokens: 3000}
  - {name: 7k, suite: "long-context:7k", prompt_tokens: 7000}
  - {name: 15k, suite: "long-context:15k", prompt_tokens: 15000}
  - {name: 30k, suite: "long-context:30k", prompt_tokens: 30000}
  - {name: 60k, suite: "long-context:60k", prompt_tokens: 60000}
  - {name: 120k, suite: "long-context:120k", prompt_tokens: 120000}
