summary: What a cold start costs, when speed settles, and what the prompt cache saves.
curve: warmup
defaults:
  level: 10  # about 1,200 tokens a prompt: hosted caches begin at 1,024
  max_tokens: 128
steps:
  - <<: &one-at-a-time
      suite: speed-prompts
      speed_only: true
      concurrency: 1
      trials: 1
      prompt_cache: false
    name: cold
    unload: true
    items: 1
  - {<<: *one-at-a-time, name: warming, skip: 1, items: 5}
  - {<<: *one-at-a-time, name: warm, skip: 6, items: 5}
  # A server may keep only its last prompt, so each is sent twice in a row and the second counts.
  - {<<: *one-at-a-time, name: cached, skip: 6, items: 5, prompt_cache: true, trials: 2}
