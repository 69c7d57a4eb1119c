"""`typing.NamedTuple`, without its cost at start-up.

Importing `typing` adds a tenth to a daily command. `collections.namedtuple` compiles code for each class,
which for ours adds another. Type checkers see the real thing.
"""

from __future__ import annotations

from operator import itemgetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
    from typing import NamedTuple as Record

    Json = dict[str, Any]
else:
    Json = dict

    class Record(tuple):
        def __init_subclass__(cls):
            cls._fields = tuple(cls.__annotations__)
            cls._field_defaults = {name: vars(cls)[name] for name in cls._fields if name in vars(cls)}
            for index, name in enumerate(cls._fields):
                setattr(cls, name, property(itemgetter(index)))

        def __new__(cls, *values, **named):
            if named or len(values) != len(cls._fields):
                rest, known = cls._fields[len(values) :], cls._field_defaults | named
                if len(values) > len(cls._fields) or named.keys() - rest or not known.keys() >= set(rest):
                    raise TypeError(f"{cls.__name__} takes {cls._fields}")
                values += tuple(map(known.__getitem__, rest))
            return tuple.__new__(cls, values)

        def __getnewargs__(self):
            return tuple(self)

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def _replace(self, **changes):
            return type(self)(**{**self._asdict(), **changes})


def plain(value: Any) -> Any:
    """`value` as JSON holds it. A record becomes a dictionary, without the fields that are at their default."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if hasattr(value, "_field_defaults"):
        defaults = value._field_defaults
        pairs = zip(value._fields, value, strict=True)
        return {name: plain(item) for name, item in pairs if name not in defaults or item != defaults[name]}
    return list(map(plain, value)) if isinstance(value, list | tuple) else value


def entries(value: Any) -> list[tuple[object, object]] | None:
    """Those of a mapping or a pandas Series."""
    if not callable(getattr(value, "items", None)) or getattr(value, "ndim", 1) != 1:
        return None
    # The items of a Series widen a 32-bit 0.9 to 0.8999999761581421.
    return list(zip(value.keys(), value.to_numpy(), strict=True) if hasattr(value, "to_numpy") else value.items())


def is_boolean(value: object) -> bool:
    return type(value).__name__ in ("bool", "bool_")  # NumPy has its own, under either name.


__all__ = ["Json", "Record", "entries", "is_boolean", "plain"]
