"""What the pages of one site have in common, learned from the evidence that `newsmap.extract` gathers."""
