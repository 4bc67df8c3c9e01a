"""Finding inputs, and turning image files and shape specs into pixels."""
