"""What a helper process does with an SVG: respell it in the part of the language that resvg knows, and draw it."""
