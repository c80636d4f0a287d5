"""The `langstage-lsp` command."""

import gc
import os
import sys

_HINT = "Serving the Language Server Protocol on standard input. To chat, use --repl; see --help."


def main() -> None:
    gc.disable()  # imports make many objects and no garbage; each front turns it on again
    from langstage_lsp.cli.arguments import flags, parse

    arguments = parse(sys.argv[1:])
    if arguments.command:
        from langstage_lsp.cli.launch import launch

        sys.exit(launch(arguments))
    if os.isatty(0):
        print(_HINT, file=sys.stderr)
    from langstage_lsp.server import serve

    sys.exit(serve(flags(arguments)))


if __name__ == "__main__":
    if sys.path[0] == os.getcwd():  # where a user's json.py would shadow the real one
        del sys.path[0]
    main()
