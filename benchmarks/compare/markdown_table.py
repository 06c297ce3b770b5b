"""Prints a data frame under a heading, as Markdown."""

import pandas as pd
from tabulate import tabulate


def show(title: str, table: pd.DataFrame, number_format: str = ".2f") -> None:
    flat = table.reset_index().astype(object)
    cells = flat.where(flat.notna(), None).to_numpy()
    print(f"### {title}\n\n{tabulate(cells, list(flat), 'github', floatfmt=number_format)}\n")
