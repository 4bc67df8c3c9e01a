"""The polynomial-kernel classifier (Claim 7.3), and how it is trained."""
