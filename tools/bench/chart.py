"""Draws the times that compare.py gives as JSON on standard input. Usage: chart.py OUTPUT"""

import json
import sys
from typing import Any

# Only the environment that compare.py makes has matplotlib.
import matplotlib  # type: ignore[import-not-found, unused-ignore]
from matplotlib.figure import Figure  # type: ignore[import-not-found, unused-ignore]

COLOURS = {"binlogue": "#1f6fb4", "peer": "#d98c3f", "floor": "#8a8a8a"}
STYLE: Any = {
    "font.size": 9,
    # Text stays text, and ids do not change between runs, which keeps the file and its diffs small.
    "svg.fonttype": "none",
    "svg.hashsalt": "binlogue",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
}


def draw(titles: list[str], groups: list[str], panels: dict[str, list[float | str]]) -> Figure:
    """A bar is a time in milliseconds, or the reason why there is none."""
    figure = Figure(figsize=(11, 1 + len(titles) / 4))
    # The padding leaves room for a viewer whose font is wider.
    figure.set_layout_engine("constrained", w_pad=0.15, h_pad=0.1)
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (workload, bars) in zip(all_axes, panels.items(), strict=True):
        times = [0 if isinstance(bar, str) else bar for bar in bars]
        labels = [bar if isinstance(bar, str) else f"{bar:,.0f}" for bar in bars]
        drawn = axes.barh(titles, times, color=[COLOURS[group] for group in groups])
        axes.bar_label(drawn, labels, padding=3)
        axes.set(title=workload, xticks=[], xlim=(0, max(times) * 1.4))
        axes.set_ylim(len(titles) - 0.4, -0.6)
        axes.tick_params(left=False)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.supxlabel("Milliseconds; shorter is faster. Each workload has its own scale.", size=9)
    return figure


def main() -> None:
    with matplotlib.rc_context(STYLE):
        draw(**json.load(sys.stdin)).savefig(sys.argv[1], metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
