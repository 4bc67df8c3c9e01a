"""Images as vectors. Each family of features keeps some differences between images and ignores the rest."""
