"""Terminal runs and the editor, joined by a socket. The run binds it, and the server dials it.

Both sides: `address`, `connection`, `messages`, `story`.
The run's side: `link`, with `plain` for editors that know no frames.
The server's side: `dialler`, which makes a `mirror` of our runs and a `foreign` of any other.
"""
