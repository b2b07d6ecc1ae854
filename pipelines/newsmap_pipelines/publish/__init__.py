"""Putting the files in their public folder, and checking that they are served."""
