"""What the user asked for: options, config files and named models."""
