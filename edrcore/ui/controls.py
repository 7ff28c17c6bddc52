"""Controls whose values live in the visit and in the link, not in the widget, so that they survive page changes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from edrcore.ui.runtime.links import SETTINGS, SHARED_NAMES, Parameter, as_text
from edrcore.ui.runtime.state import change_settings, current_settings, page_link, visit, write_address
from edrcore.ui.text import show_warning

T = TypeVar("T")
Number = TypeVar("Number", int, float)

AUTOMATIC = "Automatic"


def bound(
    widget: Callable[..., Any], label: str, key: str, value: T, store: Callable[[T], object], /, **options: Any
) -> T:
    """Draw `widget` showing `value`. A change goes to `store` before the page reruns."""

    def changed() -> None:
        visit().notices, visit().touched = [], key
        store(st.session_state[key])

    # Echoing a value back to the control in use would undo the next of several quick clicks.
    if key != visit().touched or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    widget(label, key=key, on_change=changed, **options)
    return value


def optional_select(
    label: str,
    key: str,
    value: object,
    store: Callable[[Any], object],
    titles: Mapping[str, str],
    unset: str = AUTOMATIC,
    **options: Any,
) -> None:
    """Being unset is an option like the others, since Esc clears a Streamlit box that can be empty."""
    shown = {"": unset, **titles}
    options |= {"options": list(shown), "format_func": lambda option: shown.get(option, option)}
    bound(st.selectbox, label, key, value or "", lambda new: store(new or None), **options)


def download(label: str, make: Callable[[], bytes | str], file: str, kind: str = "text/csv", **options: Any) -> None:
    """The file is made only when it is asked for, and asking reruns nothing."""
    options.setdefault("icon", ":material/download:")
    st.download_button(label, make, file, kind, on_click="ignore", **options)


def setting(widget: Callable[..., Any], label: str, field: str, **options: Any) -> Any:
    """A control for one field of the current settings."""
    value = getattr(current_settings(), field)
    return bound(widget, label, SETTINGS[field].name, value, lambda new: change_settings(**{field: new}), **options)


def limits(parameter: Parameter) -> dict[str, Any]:
    assert parameter.bounds is not None
    return dict(zip(("min_value", "max_value"), parameter.bounds, strict=True))


def seed_input() -> int:
    """The one seed, shared by all pages."""
    text = "Decides every random choice, including the rows of an example."
    return setting(st.number_input, "Seed", "random_state", help=text, **limits(SETTINGS["random_state"]))


def linked_slider(name: str, label: str, low: Number, high: Number, default: Number, **options: Any) -> Number:
    """A slider of this page, kept in the link under `name`. `options` go to `st.slider`."""
    parameter = Parameter(name, default, (low, high))
    return _linked(st.slider, label, parameter, **limits(parameter), **options)


def linked_choice(
    name: str, label: str, choices: Sequence[T], default: T, widget: Callable[..., Any] = st.radio, **options: Any
) -> T:
    """One of `choices`, which are short words or numbers, kept in the link under `name`. Word them by `format_func`.

    `widget` may be st.radio, st.selectbox, st.select_slider, or st.segmented_control with `required=True`.
    """
    return _linked(widget, label, Parameter(name, default, options=choices), options=choices, **options)


def linked_view(name: str, label: str, titles: Mapping[str, str]) -> str:
    """A row of buttons that chooses what the page shows. The first is the default."""
    options = {"format_func": titles.get, "required": True, "label_visibility": "collapsed", "wrap": True}
    return linked_choice(name, label, list(titles), next(iter(titles)), st.segmented_control, **options)


@st.fragment
def show_tabs(tabs: Mapping[str, tuple[str, Callable[[T], object]]], result: T, name: str = "tab") -> None:
    """Each tab's key in the link, with its title and what draws `result` in it. Only the open one is drawn."""
    keys = {title: key for key, (title, _) in tabs.items()}
    chosen, store = _in_link(Parameter(name, next(iter(tabs)), options=list(tabs)))
    title, show = tabs[chosen]

    def draw(_: str, **options: Any) -> None:
        with st.tabs(list(keys), **options)[list(tabs).index(chosen)]:
            show(result)

    bound(draw, name, f"{visit().page}.{name}", title, lambda title: store(keys[title]))


def linked_toggle(name: str, label: str, default: bool = False, **options: Any) -> bool:
    """A switch, kept in the link as 0 or 1."""
    value, store = _in_link(Parameter(name, int(default), options=(0, 1)))
    return bound(st.toggle, label, f"{visit().page}.{name}", bool(value), lambda on: store(int(on)), **options)


def linked_value(parameter: Parameter) -> Any:
    """A parameter of this page that has no control of its own, and that `set_linked` moves."""
    return _in_link(parameter)[0]


def set_linked(**values: object) -> None:
    """Move this page's linked controls, from a button's `on_click`. None returns a control to its default."""
    for name, value in values.items():
        page_link().pop(name, None)
        page_link().update({} if value is None else {name: as_text(value)})
    write_address()


def _linked(widget: Callable[..., Any], label: str, parameter: Parameter, /, **options: Any) -> Any:
    value, store = _in_link(parameter)
    return bound(widget, label, f"{visit().page}.{parameter.name}", value, store, **options)


def _in_link(parameter: Parameter) -> tuple[Any, Callable[[Any], None]]:
    """The value of a parameter of this page, and the function that changes it."""
    if parameter.name in SHARED_NAMES:
        raise ValueError(f"{parameter.name} is a parameter of every page. Choose another name.")

    def store(value: Any) -> None:
        set_linked(**{parameter.name: None if value == parameter.default else value})

    notices: list[str] = []
    value = parameter.read(page_link(), notices)
    for notice in notices:
        show_warning(notice)
        visit().notices.append(notice)
        store(value)
    return value, store
