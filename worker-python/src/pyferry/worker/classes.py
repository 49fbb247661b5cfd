"""The classes that stand for a struct: dataclasses, named tuples, TypedDicts, attrs classes, pydantic models.

Neither attrs nor pydantic is imported here. Their classes are known by their attributes.
"""

import inspect
import sys
from functools import lru_cache
from typing import Any, NamedTuple

from pyferry.worker import annotations


class Field(NamedTuple):
    hint: Any
    required: bool
    attribute: str
    """Where an instance keeps it. Under an alias, that is not the name which the constructor takes."""
    init: bool = True
    """False if the class computes it."""


def is_model(kind: Any) -> bool:
    return hasattr(kind, "__pydantic_validator__") and not hasattr(kind, "__dataclass_fields__")


def root_hint(kind: Any) -> Any:
    """The hint of the one value that a pydantic RootModel wraps. It is None for any other class."""
    is_root = isinstance(kind, type) and getattr(kind, "__pydantic_root_model__", False)
    return (fields(kind) or {})["root"].hint if is_root else None


def fields(kind: Any) -> dict[str, Field] | None:
    """The fields of such a class, by the names that the host sees. It is None for anything else."""
    return _fields(kind) if isinstance(kind, type) else None


@lru_cache(1024)
def _fields(kind: Any) -> dict[str, Field] | None:
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        missing = dataclasses.MISSING
        found = {
            f.name: Field(f.type, f.init and f.default is f.default_factory is missing, f.name, f.init)
            for f in dataclasses.fields(kind)
        }
    elif hasattr(kind, "_field_defaults") and issubclass(kind, tuple):
        named: Any = kind
        hinted = annotations.of_class(next(base for base in kind.__mro__ if "_fields" in vars(base)))
        found = {n: Field(hinted.get(n), n not in named._field_defaults, n) for n in named._fields}
    elif hasattr(kind, "__required_keys__"):
        found = {
            n: Field(hint, n in kind.__required_keys__, n) for n, hint in annotations.of_class(kind).items()
        }
    elif hasattr(kind, "__attrs_attrs__"):
        nothing = sys.modules["attr"].NOTHING
        found = {
            f.alias: Field(f.type, f.init and f.default is nothing, f.name, f.init)
            for f in kind.__attrs_attrs__
        }
    elif is_model(kind):
        found = _model_fields(kind)
    else:
        return None
    return {name: f._replace(hint=f.hint and _resolved(kind, f)) for name, f in found.items()}


def _resolved(kind: type, field: Field) -> Any:
    """An inherited field's hint has the names of the module that declared it."""
    owner = next((base for base in kind.__mro__ if field.attribute in annotations.of_class(base)), kind)
    module = getattr(sys.modules.get(owner.__module__), "__dict__", {})
    return annotations.resolve(field.hint, module, {owner.__name__: owner} | annotations.classes_in(owner))


def _model_fields(kind: Any) -> dict[str, Field]:
    # A model that names a class from further down its module is finished only when it is first used.
    kind.model_rebuild(raise_errors=False)
    found = {}
    for name, field in kind.model_fields.items():
        choices = getattr(field.validation_alias, "choices", [field.validation_alias])
        alias = name if name in choices else next((each for each in choices if isinstance(each, str)), name)
        found[alias] = Field(field.annotation, field.is_required(), name)
    for name, field in kind.model_computed_fields.items():
        getter = kind.__pydantic_decorators__.computed_fields[name].func
        hint = annotations.signature(getter).return_annotation
        hint = Any if hint is inspect.Signature.empty else hint
        found[field.alias or name] = Field(hint, False, name, init=False)
    return found


def named_values(value: Any) -> list[tuple[str, Any]] | None:
    """The names and values of an object of such a class, else None."""
    known = fields(type(value))
    if known is None or root_hint(type(value)):
        return None
    extra = getattr(value, "__pydantic_extra__", None) or {}
    return [*((name, getattr(value, field.attribute)) for name, field in known.items()), *extra.items()]


def excluded(value: Any) -> set[str]:
    """The fields that a model keeps out of its JSON, such as a password."""
    kind = type(value)
    if not is_model(kind):
        return set()
    known = (fields(kind) or {}).items()
    return {name for name, field in known if field.init and kind.model_fields[field.attribute].exclude}


def keeps_extras(kind: Any) -> bool:
    """Whether a model wants to see the fields that it does not name, to keep them or to refuse them."""
    return is_model(kind) and kind.model_config.get("extra") in ("allow", "forbid")


def family(kind: type) -> list[type]:
    """A class and all that derive from it, the nearest first."""
    members = [kind]
    for member in members:
        below: list[type] = type.__subclasses__(member)
        members += [each for each in below if each not in members]
    return members
