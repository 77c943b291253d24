"""One module a command or family of commands, each with a Typer named `commands`."""
