"""What a run does with the socket: binds it, tells its story, and takes answers."""
