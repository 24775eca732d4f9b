"""The templates of letters, which chairs may edit, and the sandbox in which they are filled in.

A template sees only the values of one letter, so it cannot name whom its reader must not know.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import jinja2

LetterKind = Literal["invitation", "assignment", "change", "reminder", "decision"]

LINK = "[your personal link]"  # It stands in a stored letter for the link, which is a secret.

_COMMON = "conference", "name", "platform_url"
_LONGEST_LETTER = 1_000_000  # characters
_FILTERS = "capitalize default first last length lower title trim upper"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")


class Template:
    """A kind of letter's subject and body. A part that is not given is the default one."""

    def __init__(self, kind: str, subject: str = "", body: str = "") -> None:
        self.kind = kind
        self.subject: str = subject or _defaults()[kind]["subject"]
        self.body: str = body or _defaults()[kind]["body"].strip()

    def fill(self, values: Mapping[str, Any]) -> tuple[str, str]:
        """Returns a letter's subject and body, or raises ValueError with the template's fault."""
        try:
            subject, body = (_filled(_compiled(part), values) for part in (self.subject, self.body))
        except Exception as error:  # A template is a program, and may fail in any way.
            raise ValueError(f"the template `{self.kind}` cannot be filled in: {error}") from None
        return one_line(subject), _CONTROL.sub("", body).strip() + "\n"


def one_line(text: str) -> str:
    """Returns a title or a name without line breaks, which could pass for a letter's own lines."""
    return " ".join(_CONTROL.sub(" ", text).split())


def variables(kind: str) -> dict[str, list[str]]:
    """Returns the names that a template may use, each with the fields of its items, if any."""
    example = _defaults()[kind]["example"]
    fields = list(example.get("papers", [{}])[0])
    own = {name: fields if isinstance(value, list) else [] for name, value in example.items()}
    return {name: [] for name in _COMMON} | own


@lru_cache(32)
def try_out(kind: str, subject: str, body: str) -> None:
    """Raises ValueError if a template is no valid Jinja, or uses a name that no letter has."""
    from jinja2 import TemplateSyntaxError, meta, nodes

    for part, source in {"subject": subject, "body": body}.items():
        try:
            tree = _sandbox().parse(source)
            # A variable could be doubled again and again, until the memory is full.
            for statement in tree.find_all(nodes.Stmt):
                if not isinstance(statement, nodes.Output | nodes.If | nodes.For):
                    raise TemplateSyntaxError("a letter has only `if` and `for`", statement.lineno)
            used = meta.find_undeclared_variables(tree)
            _compiled(source)
        except TemplateSyntaxError as error:
            raise ValueError(f"line {error.lineno} of the {part} of `{kind}`: {error}") from None
        except RecursionError:
            raise ValueError(f"the {part} of `{kind}` is nested too deeply") from None
        if unknown := used - variables(kind).keys():
            raise ValueError(
                f"the {part} of `{kind}` uses `{min(unknown)}`, which that letter does not have; "
                f"it has {', '.join(variables(kind))}"
            )


def _filled(template: "jinja2.Template", values: Mapping[str, Any]) -> str:
    def pieces() -> Iterator[str]:
        length = 0
        for piece in template.generate(values):
            if (length := length + len(piece)) > _LONGEST_LETTER:
                raise OverflowError(f"a letter would have over {_LONGEST_LETTER:,} characters")
            yield piece

    return "".join(pieces())


@cache
def _defaults() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("letters.toml").read_text("utf-8"))


@lru_cache(32)
def _compiled(source: str) -> "jinja2.Template":
    return _sandbox().from_string(source)


@cache
def _sandbox() -> "jinja2.Environment":
    """Returns a Jinja in which a template calls nothing, and builds no huge value in one step."""
    from jinja2 import StrictUndefined
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    class Sandbox(ImmutableSandboxedEnvironment):
        intercepted_binops = frozenset({"*", "**", "%"})

        def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
            raise TypeError(f"a letter cannot use the operator {operator}")

        def is_safe_callable(self, obj: Any) -> bool:
            return False

    sandbox = Sandbox(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    sandbox.globals.clear()
    sandbox.filters = {name: sandbox.filters[name] for name in _FILTERS.split()}
    return sandbox
