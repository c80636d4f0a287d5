"""The process that runs the user's agent. It never imports pygls."""
