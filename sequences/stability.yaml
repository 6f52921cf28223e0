summary: The same items five times, with pass@k, pass^k and the items that flip.
curve: stability
defaults:
  suite: baseline
  trials: 5
steps:
  - name: repeats
