"""The commands, in groups. Each module has a Typer `app` that `cli` registers."""
