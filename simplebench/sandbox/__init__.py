"""The places where model-written code runs."""
