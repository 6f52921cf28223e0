summary: The score at each level until the model fails, which gives its ceiling in each kind.
curve: levels
defaults:
  suite: standard
  kinds: [answer, instruction, tools, coding, research, agent]
  items: 10  # of each of those kinds that the suite has
steps:
  - {name: level-1, level: 1}
  - {name: level-2, level: 2}
  - {name: level-3, level: 3}
  - {name: level-4, level: 4}
  - {name: level-5, level: 5}
  - {name: level-6, level: 6}
  - {name: level-7, level: 7}
  - {name: level-8, level: 8}
  - {name: level-9, level: 9}
  - {name: level-10, level: 10}
