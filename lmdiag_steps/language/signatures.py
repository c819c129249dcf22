"""The functions that an expression may call, and how arguments meet their parameters."""

from lmdiag_steps.errors import Mistake
from lmdiag_steps.language.nodes import Call, Constant, Node, brief, names_in

# Parameters in R's order, and how many of them are required.
_SIGNATURES: dict[str, tuple[tuple[str, ...], int]] = {
    **dict.fromkeys(("I", "abs", "exp", "is.na", "log10", "log1p", "log2", "sqrt"), (("x",), 1)),
    "log": (("x", "base"), 1),
    "offset": (("object",), 1),
    "factor": (("x", "levels", "labels", "ordered"), 1),
    "relevel": (("x", "ref"), 2),
    "cut": (("x", "breaks", "labels", "include.lowest", "right", "dig.lab", "ordered_result"), 2),
    "scale": (("x", "center", "scale"), 1),
    "poly": (("x", "degree", "raw"), 1),
    "ns": (("x", "df", "knots", "intercept", "Boundary.knots"), 1),
    "bs": (("x", "df", "knots", "degree", "intercept", "Boundary.knots"), 1),
    "ifelse": (("test", "yes", "no"), 3),
}
# These take any number of values, and the options listed.
_VARIADIC: dict[str, tuple[str, ...]] = {"c": (), "pmin": ("na.rm",), "pmax": ("na.rm",)}
FUNCTIONS = tuple(sorted([*_SIGNATURES, *_VARIADIC], key=str.lower))
BASES = ("poly", "ns", "bs")
SWITCHES = frozenset(
    {"raw", "center", "scale", "intercept", "right", "include.lowest", "ordered", "ordered_result", "na.rm", "labels"}
)

_INSTEAD = {
    "lm": "Give only the formula, such as y ~ x.",
    **dict.fromkeys(("lag", "lead", "diff", "shift"), "Add lags and differences to the data file as columns."),
    **dict.fromkeys(("C", "as.factor", "as.character"), "Write factor(x)."),
    **dict.fromkeys(("ordered", "as.ordered"), "Write factor(x, ordered = TRUE), or declare it under ordered."),
    **dict.fromkeys(("isna", "isnull", "isnan", "is.null", "is.nan"), "Write is.na(x)."),
    **dict.fromkeys(("notna", "notnull", "complete.cases"), "Write !is.na(x)."),
    **dict.fromkeys(("where", "if", "if_else", "case_when"), "Write ifelse(test, yes, no)."),
    **dict.fromkeys(("min", "minimum"), "For the smaller value in each row, write pmin(a, b)."),
    **dict.fromkeys(("max", "maximum"), "For the larger value in each row, write pmax(a, b)."),
    **dict.fromkeys(("mean", "sd", "center", "standardize"), "Write scale(x), or scale(x, scale = FALSE) to centre."),
    **dict.fromkeys(("s", "cr", "rcs"), "For a smooth curve, write ns(x, df = 4)."),
    **dict.fromkeys(("pow", "power", "square"), "Write I(x^2)."),
    **dict.fromkeys(("as.numeric", "as.integer"), "Numbers, dates and conditions need no conversion in arithmetic."),
    "as.Date": 'Compare a date with text, as in day >= "2020-01-31".',
    "Q": "Put backticks around the name.",
    "cbind": "A model has one response. Use for_each to fit several.",
    "isin": "Write x %in% c(1, 2).",
    "polym": "Write poly(a, b, degree = 2).",
    "ln": "Write log(x).",
    "not": "Write ! for 'not'.",
}


def check_function(name: str) -> None:
    if name in FUNCTIONS:
        return
    last = name.rpartition(".")[2]
    hint = _INSTEAD.get(name) or _INSTEAD.get(last)
    if not hint and (near := next((n for n in (name.lower(), last, name.upper()) if n in FUNCTIONS), None)):
        hint = f"Write {near}()."
    hint = hint or f"The functions are {', '.join(FUNCTIONS)}. A name with brackets in it needs backticks."
    raise Mistake(f"{name[:60]}() is not available. {hint}")


def bind(call: Call) -> tuple[list[Node], dict[str, Node]]:
    """The values that meet R's `...`, and the arguments by parameter. As in R, a name may be shortened."""
    parameters, required = _SIGNATURES.get(call.function) or (_VARIADIC[call.function], 0)
    unnamed = [value for key, value in call.arguments if key is None]
    named: dict[str, Node] = {}
    for key, value in call.arguments:
        if key is None:
            continue
        matches = [key] if key in parameters else [name for name in parameters if name.startswith(key)]
        if len(matches) != 1:
            known = f"It takes {', '.join(parameters)}. " if parameters else ""
            raise Mistake(f"{call.function}() has no argument '{key}'. {known}To compare, write ==.")
        if matches[0] in named:
            raise Mistake(f"{brief(call)} gives '{matches[0]}' twice.")
        named[matches[0]] = value
    if call.function in _VARIADIC:
        if not unnamed:
            raise Mistake(f"{call.function}() needs at least one value.")
        return unnamed, named
    further = []
    if call.function == "poly":  # its variables stand between x and the degree
        after_x = int("x" not in named)
        while len(unnamed) > after_x and names_in(unnamed[after_x]):
            further.append(unnamed.pop(after_x))
    free = [name for name in parameters if name not in named]
    if len(unnamed) > len(free):
        raise Mistake(f"{brief(call)} has too many arguments. It takes {', '.join(parameters)}.")
    named.update(zip(free, unnamed, strict=False))
    given = {name: named[name] for name in parameters if named.get(name, Constant("NULL")) != Constant("NULL")}
    if lacking := [name for name in parameters[:required] if name not in given]:
        raise Mistake(f"{brief(call)} lacks its argument '{lacking[0]}'.")
    return further, given


def inner_variables(node: Node) -> list[Node]:
    """What a basis is a function of. Any other variable stands for itself."""
    if not isinstance(node, Call) or node.function not in BASES:
        return [node]
    further, named = bind(node)
    return [named["x"], *further]
