"""Terminal runs and the editor, joined by a socket. The modules here serve both sides."""
