"""What the result of every study can do."""

import html
from abc import ABC, abstractmethod
from dataclasses import dataclass

from emobias.core.estimates import Estimate, Unmeasured
from emobias.core.saved import Saved
from emobias.core.terminal import printable


@dataclass(frozen=True, eq=False, repr=False)
class Result(Saved, ABC):
    @abstractmethod
    def headline(self) -> tuple[str, dict[str, str]]:
        """A title, and the main figures by name."""

    def __repr__(self) -> str:
        title, figures = self.headline()
        width = max(map(len, figures), default=0)
        return printable("\n".join([title, *(f"  {name:{width}}  {figure}" for name, figure in figures.items())]))

    def _repr_html_(self) -> str:
        title, figures = self.headline()
        cell = "<td style='text-align: left'>{}</td>".format
        rows = "".join(f"<tr>{cell(html.escape(name))}{cell(html.escape(said))}</tr>" for name, said in figures.items())
        return (
            f"<p><strong>{html.escape(title)}</strong></p><table class='tex2jax_ignore mathjax_ignore'>{rows}</table>"
        )


def in_words(figure: Estimate | Unmeasured, decimals: int = 1) -> str:
    if isinstance(figure, Estimate):
        return f"{figure:.{decimals}f}"
    lacking = "Not measured" if figure.computed is None else f"{figure.computed:.{decimals}f}, without an interval"
    return f"{lacking}. {figure.reason}"
