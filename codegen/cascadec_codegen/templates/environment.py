"""The Jinja environment, in which the handwritten runtime is template source too.

Templates and runtime are written with the prefix cc, so the runtime is also plain C.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import jinja2
from jinja2.ext import Extension
from jinja2.lexer import TOKEN_DATA, Token, TokenStream

from cascadec_codegen.targets.table import ALL_INSTRUCTION_SETS, InstructionSet
from cascadec_codegen.templates.conditionals import only_for
from cascadec_codegen.templates.filters import FILTERS
from cascadec_codegen.templates.sources import with_prefix
from cascadec_core.reference.boxes import ANGLES, FIELDS
from cascadec_runtime import RUNTIME

_HERE = Path(__file__).parent


@lru_cache(16)
def environment(
    prefix: str,
    instruction_sets: frozenset[InstructionSet] = ALL_INSTRUCTION_SETS,
    folder: Path = _HERE,
) -> jinja2.Environment:
    """For the templates in `folder`, these ones, and the runtime's files by their own paths."""

    class Preprocessor(Extension):
        def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
            assert name is not None
            source = only_for(source, instruction_sets)
            return source if name.endswith(".j2") else _as_template(source, name)

        def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
            """The prefix goes into a template's own text, and never into a value."""
            for token in stream:
                literal = token.type == TOKEN_DATA
                yield token._replace(value=with_prefix(token.value, prefix)) if literal else token

    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, _HERE, RUNTIME]),
        extensions=[Preprocessor],
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    made.filters |= FILTERS
    made.globals.update(prefix=prefix, box_fields=FIELDS, box_angles=ANGLES)
    return made


def _as_template(source: str, name: str) -> str:
    """A runtime file as literal text, in which an #include of a neighbour is Jinja's include."""

    def include(found: re.Match[str]) -> str:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[1]))
        if not (RUNTIME / path).is_file():
            return found[0]
        gap = "\n" if source.startswith('#include "', found.end()) else ""
        return f'{{% endraw %}}{{% include "{path}" %}}{{% raw %}}{gap}'

    text = re.sub(r'^#include "([\w./]+)"\n', include, source, flags=re.MULTILINE)
    return f"{{% raw %}}{text}{{% endraw %}}"
