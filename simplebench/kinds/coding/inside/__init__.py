"""Code that is copied into the sandbox. It uses only the standard library of Python 3.9."""
