"""The curve sketch: what it holds, the views derived from it, and how it is drawn and cut."""
