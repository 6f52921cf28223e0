"""The kinds of task: each has its generated families, its grader and its way of being played."""
