r"""Plain text from LaTeX: `\frac{n+1}{2} \leq x^{2}` becomes `(n+1)/2 ≤ x^2`. An unknown command keeps its name."""

import re
from collections.abc import Iterator
from functools import cache
from html.entities import html5

FORMULA = re.compile(
    r"\$\$(?:\\.|[^\\])+?\$\$"
    r"|(\$\s*)?\\begin(\{\w+\*?\}).+?\\end\2(?(1)[^$]*\$)"  # a table's cells may have dollar signs of their own
    r"|(?<!\\)\$(?:\\.|[^\\$])+\$|\\\(.+?\\\)|\\\[.+?\\\]",
    re.S,
)
LAYOUT = re.compile(
    r"\\begin\{(?:array|tabular)\}\s*\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|\\(?:begin|end|[hv]space|[hv]?phantom|color)\s*\{[^{}]*\}|\\(?:left|right)\.|\\(?:hline|q?quad|[,;:])"
)
STYLE = re.compile(
    r"\\(?:text(?:bf|it|sf|rm|tt|style)?|math[a-z]+|[bB]igg?[lr]?|left|right|bf|rm|it|Bbb|emph|boldsymbol|operatorname"
    r"|small|[lL]arge|displaystyle|limits|(?:over|under)set|under(?:line|brace)|boxed|fbox|[lr]lap|substack|[][()!/])"
)
TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.S)
FUNCTIONS = {r"\bar": "bar", r"\overline": "bar", r"\vec": "vec", r"\overrightarrow": "vec", r"\dot": "dot"}
# Most symbols have the same name in HTML. These do not, or have a plainer sign.
SYMBOLS = {
    "|": "textbar mid vert",
    "<": "textless",
    ">": "textgreater",
    "≤": "leqslant",
    "≥": "geqslant",
    "≠": "neq",
    "…": "dots ldots cdots vdots ddots",
    "·": "cdot",
    "∘": "circ",
    "∞": "infty",
    "→": "to",
    "←": "gets",
    "⇒": "implies",
    "¬": "neg lnot",
    "∧": "land",
    "∨": "lor",
    "∃": "exists",
    "⋈": "Join",
    "□": "Box",
    "ε": "varepsilon",
    "√": "sqrt",
    "~": "textasciitilde",
    "'": "textquotesingle prime",
    "^": "textsuperscript",
    "_": "textsubscript uline",
    " mod ": "mod bmod pmod",
    " ": "\\",
}
NAMED = {name: sign for sign, names in SYMBOLS.items() for name in names.split()}
SPACING = {"$": "", "}": "", "&": " ", "~": " "}


def from_latex(latex: str) -> str:
    """A text that is LaTeX throughout."""
    tokens = iter(TOKEN.findall(LAYOUT.sub(" ", latex)))
    return "".join(_atom(token, tokens) for token in tokens)


def from_formulas(text: str) -> str:
    """A text that has LaTeX between dollar signs or brackets, as MathJax reads it."""
    return FORMULA.sub(lambda formula: from_latex(formula[0]), text).replace(r"\$", "$")


def _atom(token: str, tokens: Iterator[str]) -> str:
    if token == "{":
        return "".join(_atom(inner, tokens) for inner in iter(lambda: next(tokens, "}"), "}"))
    if token in (r"\frac", r"\dfrac", r"\tfrac"):
        return f" {_operand(tokens)}/{_operand(tokens)} "
    if token in ("^", "_", r"\sqrt"):
        return _symbol(token) + _operand(tokens)
    if token in FUNCTIONS:
        return f" {FUNCTIONS[token]}({_argument(tokens)})"
    return _symbol(token)


def _argument(tokens: Iterator[str]) -> str:
    return _atom(next((token for token in tokens if not token.isspace()), ""), tokens).strip()


def _operand(tokens: Iterator[str]) -> str:
    argument = _argument(tokens)
    return argument if re.fullmatch(r"(?:[^\W_]|\.)*|.|\([^()]*\)", argument) else f"({argument})"


@cache
def _symbol(token: str) -> str:
    if not token.startswith("\\"):
        return SPACING.get(token, token)
    name = token[1:]
    return "" if STYLE.fullmatch(token) else NAMED.get(name) or html5.get(f"{name};", name)
