"""Files that show the same picture. Thumbnails draw up a shortlist, and the files' own pixels decide."""
