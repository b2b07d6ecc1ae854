"""The shape of a page: its lines, its story, its teasers and the boilerplate around them."""
