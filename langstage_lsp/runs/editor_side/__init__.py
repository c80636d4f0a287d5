"""What the server does with the socket: dials it, and shows each run as a conversation."""
