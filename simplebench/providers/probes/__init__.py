"""What a llama.cpp server tells of itself, whichever way the requests reach it."""
