"""What the author of an agent needs to know about its files. Nothing here runs them."""
