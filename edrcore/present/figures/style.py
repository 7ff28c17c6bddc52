"""One look for every figure: colours that suit colour-blind readers, a projector and both themes."""

import html
import re

TRAIN = "#D6452F"
TEST = "#2A7FD4"
TRAIN_SYMBOL = "circle"
TEST_SYMBOL = "diamond"
NEUTRAL = "#8A8F98"  # baselines and reference lines
MODEL = "#009E73"  # our fitted model, and whatever else the picture is about
PAPER = "#A868D6"  # the paper's JP(K)
AMBER = "#E69F00"  # whatever is set against the model
SERIES = (MODEL, AMBER, PAPER, "#56B4E9", "#CC79A7", "#A6761D", "#B5B52A", "#5F7F8C")
MAX_NAME = 27  # characters; a longer label would squeeze the picture out of a phone

METHOD_COLOURS = {
    "unweighted": NEUTRAL,
    "default": MODEL,
    "all": "#4FB59A",
    "flexible": "#0072B2",
    "flexible_unweighted": "#6F93B3",
    "boosting": "#B0563C",
    "own": "#C2569B",
    "adapted": "#D55E00",
    "jp": PAPER,
    "recipe": PAPER,
    "ulsif": AMBER,
    "lsif": "#C7B26B",
    "kliep": "#A6761D",
    "kmm": "#B5B52A",
    "nearest": "#E8895B",
    "gaussian": "#7A9A3A",
    "classifier": "#8C6D62",
    "rp": "#56B4E9",
    "sir": "#5F7F8C",
    "subgroup": "#CC79A7",
    "true": PAPER,
    "target": TEST,
    "imputed": MODEL,
}


def literal(text: object) -> str:
    """A user's name or value, made safe for titles, ticks, legends and hovers, where Plotly reads HTML and `%{}`."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def short(text: object) -> str:
    """As `literal`, but a long name loses its middle: a category's value, at the end, is what tells it apart."""
    name, half = str(text), MAX_NAME // 2
    return literal(name if len(name) <= MAX_NAME else f"{name[:half]}…{name[-half:]}")


def as_typed(text: object) -> object:
    """Undoes `literal`, and drops our own markup."""
    return html.unescape(re.sub("<.*?>", "", text.replace("<br>", " "))) if isinstance(text, str) else text
