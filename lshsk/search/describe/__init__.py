"""From an outline to tokens: hashed descriptors of its parts, each with its place."""
