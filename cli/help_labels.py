"""Label parameters in --help as users type them. Typer's own labels are Python types, such as <list[Path]>."""

from typing import Any

from typer.core import TyperArgument, TyperGroup


class LabelledGroup(TyperGroup):
    """The root command. It relabels its own parameters and those of every subcommand."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Relabel all parameters, and then parse `args`."""
        _relabel_command(self, ctx)
        return super().parse_args(ctx, args)


def format_argument(argument: TyperArgument) -> str:
    """Return the argument as a usage line shows it, such as `FILE` or `[START...]`."""
    name = argument.display_name_raw.upper().replace("[", "").replace("]", "")
    if argument.nargs == -1 and " " not in name and "..." not in name:
        name += "..."
    return name if argument.required else f"[{name}]"


def _relabel_command(command: Any, context: Any) -> None:
    for parameter in command.get_params(context):
        if isinstance(parameter, TyperArgument):
            _relabel_argument(parameter, format_argument(parameter))
        elif parameter.metavar is None:
            parameter.metavar = "" if parameter.is_flag else parameter.display_type(context).strip("<>")
    for subcommand in getattr(command, "commands", {}).values():
        _relabel_command(subcommand, context)


def _relabel_argument(argument: Any, usage: str) -> None:
    # Typer has no setting for an argument's type column, nor for the braces in its usage line.
    argument.metavar = usage.strip("[]")
    argument.display_type_rich = lambda ctx: None
    argument.get_usage_pieces = lambda ctx: [usage]
