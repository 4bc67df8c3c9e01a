"""What the commands call. The public names are exported by `lshsk` itself."""
