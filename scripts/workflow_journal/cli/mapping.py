"""map."""

from __future__ import annotations

from ..brief.map import DEFAULT_BUDGET, repository_map
from .call import Handler, Parser, small_number


def map_repository(parser: Parser) -> Handler:
    help = f"tokens (default: {DEFAULT_BUDGET})"
    parser.add_argument("--budget", type=small_number, default=DEFAULT_BUDGET, metavar="N", help=help)
    return lambda call: repository_map(call.project, call.budget)
