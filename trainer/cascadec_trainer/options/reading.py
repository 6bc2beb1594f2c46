"""Reading options from a TOML file and from keywords, and saying what is wrong with one."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec import inspect as types

from cascadec_core.errors import CascadecError, OptionError
from cascadec_core.files import read_small
from cascadec_core.limits import MAX_SETTINGS_BYTES

T = TypeVar("T", bound=Struct)


def read_options(kind: type[T], path: Path | None = None, /, **overrides: Any) -> T:
    """Options from a TOML file, if there is one, under the overrides that are not None."""
    return options_from(kind, given_options(kind, path, **overrides), path)


def given_options(kind: type[T], path: Path | None = None, /, **overrides: Any) -> dict[str, Any]:
    """As `read_options`, but only the keys that were given."""
    table = {} if path is None else _read_toml(path)
    given = msgspec.to_builtins({k: value for k, value in overrides.items() if value is not None})
    _check_keys(kind, table, path)
    _check_keys(kind, given, None)
    return _overlaid(table, given)


def options_from(kind: type[T], given: Mapping[str, Any], path: Path | None) -> T:
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:  # of several options together
        raise CascadecError(f"{path or 'the options'}: {error}") from error


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        text = read_small(path, MAX_SETTINGS_BYTES, "options").decode("utf-8-sig")
        return msgspec.toml.decode(text)
    except RecursionError as error:
        raise CascadecError(f"{path}: the TOML is nested too deeply") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise CascadecError(f"{path}: {error}") from error


def _overlaid(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Tables that both have are merged by key."""
    both = [k for k in above if isinstance(above[k], dict) and isinstance(below.get(k), dict)]
    return {**below, **above, **{key: _overlaid(below[key], above[key]) for key in both}}


def _check_keys(
    kind: type[Struct], table: Mapping[str, Any], file: Path | None, prefix: str = ""
) -> None:
    fields = {field.encode_name: field.type for field in msgspec.structs.fields(kind)}
    for key, value in table.items():
        if key not in fields:
            near = difflib.get_close_matches(str(key), fields, 1)
            hint = f"; did you mean {prefix}{near[0]}?" if near else ""
            raise OptionError(f"{prefix}{key}"[:60], f"is not an option{hint}", file)
        inner = table_kind(fields[key])
        if inner is not None and isinstance(value, dict):
            _check_keys(inner, value, file, f"{prefix}{key}.")
            continue
        try:
            msgspec.convert(value, fields[key])
        except msgspec.ValidationError as error:
            complaint = f"must be {allowed_values(fields[key])}, not {_shown(value)}"
            raise OptionError(prefix + key, complaint, file) from error


def table_kind(annotation: Any) -> type[Struct] | None:
    """The struct that has a table's keys, or None if the option is not such a table."""
    match types.type_info(annotation):
        case (
            types.StructType(cls=kind)
            | types.Metadata(type=types.StructType(cls=kind))
            | types.Metadata(extra={"table": kind})
        ):
            return kind
    return None


def allowed_values(annotation: Any) -> str:
    return _described(types.type_info(annotation))


def _described(kind: types.Type) -> str:
    match kind:
        case types.Metadata():
            return _described(kind.type)
        case types.UnionType():
            given = (each for each in kind.types if not isinstance(each, types.NoneType))
            return " or ".join(map(_described, given))
        case types.IntType() | types.FloatType():
            noun = "a whole number" if isinstance(kind, types.IntType) else "a number"
            low = f" above {kind.gt:,}" if kind.gt is not None else ""
            low += f" from {kind.ge:,}" if kind.ge is not None else ""
            high = f" {'to' if kind.gt is None else 'and up to'} {kind.le:,}" if kind.le else ""
            return noun + low + high
        case types.LiteralType():
            return "one of " + ", ".join(map(str, kind.values))
        case types.TupleType():
            return f"[{', '.join(map(_described, kind.item_types))}]"
        case types.VarTupleType():
            return f"a list, each item {_described(kind.item_type)}"
        case types.BoolType():
            return "true or false"
        case types.StrType():
            return "text"
        case types.DictType() if not isinstance(kind.value_type, types.AnyType):
            return f"a table, each value {_described(kind.value_type)}"
    return "a table"


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else repr(value)[:40]
