"""Sentences and tables as a notebook's reader sees them."""

from html import escape
from typing import Any

import pandas as pd

from ...io.storage.result_tables import as_frame, has_labels
from ...words import plain

FIRST_ROWS = 5  # of a roster, where only text can be shown


def prose(text: str, title: str = "", kind: str = "said") -> dict[str, str]:
    """A sentence as a notebook's output. It stays text, whatever characters it holds."""
    lead = title and f"<strong>{escape(title)}</strong> "
    body = escape(text, quote=False).replace("\n", "<br>")
    return {
        "text/plain": f"{title} {text}" if title else text,
        "text/html": f'<p class="{kind} tex2jax_ignore mathjax_ignore">{lead}{body}</p>',
    }


def aside(text: str) -> dict[str, str]:
    """A sentence in small print."""
    output = prose(text)
    return output | {"text/html": f"<small>{output['text/html']}</small>"}


def rounded(number: float) -> str:
    """Four significant digits, and every digit before the point.

    >>> [rounded(x) for x in (0.123456, 15.0, 1234.56, 26566181.0, 3e-17)]
    ['0.1235', '15', '1,235', '26,566,181', '≈ 0']
    """
    if 0 < abs(number) < 1e-12:
        return "≈ 0"
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number + 0.0:.4g}"


def shown(table: pd.DataFrame | pd.Series, rows: int, note: str = "") -> dict[str, str]:
    """The first `rows` of a table, as a notebook's output."""
    table = as_frame(table)
    style: dict[str, Any] = {"float_format": rounded, "na_rep": "–", "index": has_labels(table)}
    more = f"The first {rows:,} of {len(table):,} rows." if len(table) > rows else ""
    more, head = f"{more} {note}".strip(), table.head(rows)
    with pd.option_context("display.html.use_mathjax", False):
        html = head.to_html(border=0, max_cols=40, **style)
    return {
        "text/plain": f"{head.to_string(max_cols=40, **style)}\n{more}".rstrip(),
        "text/html": html + (more and f"<p><small>{more}</small></p>"),
    }


def roster(table: pd.DataFrame) -> dict[str, str]:
    """Every row of a table with one column of ids, in little HTML, because there may be many."""
    names = [table.index.name, *table.columns]
    head = "".join(f"<th>{escape(plain(name))}</th>" for name in names)
    columns = [map(_cell, table.index), *(_cells(column) for _, column in table.items())]
    body = "".join(
        f"<tr><th>{item}</th><td>{'</td><td>'.join(cells)}</td></tr>\n"
        for item, *cells in zip(*columns, strict=True)
    )
    html = (
        '<div class="roster tex2jax_ignore mathjax_ignore" style="max-height:30rem;overflow:auto">'
        f'<table class="dataframe"><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )
    return {"text/plain": shown(table, FIRST_ROWS)["text/plain"], "text/html": html}


def _cells(column: pd.Series) -> list[str]:
    """Numbers get the decimals that give the column's largest three digits."""
    if column.dtype.kind != "f":
        return list(map(_cell, column))
    largest, whole = column.abs().max(), (column.dropna() % 1 == 0).all()
    decimals = 0 if whole else sum(largest < limit for limit in (100, 10, 1))
    return [_cell(value if pd.isna(value) else f"{value:z.{decimals}f}") for value in column]


def _cell(value: Any) -> str:
    return "–" if pd.isna(value) else escape(str(value))
