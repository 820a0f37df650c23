"""Slow transcriptions of the definitions. Nothing here imports the package."""
