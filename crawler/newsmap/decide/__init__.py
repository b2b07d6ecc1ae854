"""The four questions about a page: its headline, its date, its picture, and whether it is a story.

Each has a module that names the features of its options. `weighing` decides them all in one way.
"""
