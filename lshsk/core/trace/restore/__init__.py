"""Pictures that were resized, compressed, dithered or scanned, restored by one model of the damage:

    pixels = clip(blur * paints) + noise

`restorer` prepares the picture, and `solve` fits the model: the `palette`, the `blur` and the paints' `shares`.
"""
