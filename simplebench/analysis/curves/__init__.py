"""What the steps of a sequence show, worked out from their saved runs alone."""
