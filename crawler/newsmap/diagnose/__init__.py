"""`newsmap init`, `why` and `inspect`: showing how a site or a page is read. They publish nothing."""
