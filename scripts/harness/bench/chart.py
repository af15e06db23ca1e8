"""Draws ratios of time as a bar chart in SVG."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

COLOURS = ["#4477aa", "#66ccee", "#ee7733"]
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 720, 130, 40, 56, 11, 9


def add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> None:
    SubElement(parent, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()}).text = text


def write_chart(path: Path, rivals: Sequence[str], rows: Mapping[str, Sequence[float | None]]) -> None:
    """A row has a ratio for each rival, or None for one that fails."""
    row_height = BAR * len(rivals) + GAP
    bottom = TOP + row_height * len(rows)
    unit = (WIDTH - LEFT - RIGHT) / max(1, math.ceil(2 * max(ratio or 0 for row in rows.values() for ratio in row)) / 2)
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {WIDTH} {bottom + 20}")
    svg.attrib.update({"font-family": "sans-serif", "font-size": "12"})
    add(svg, "rect", width="100%", height="100%", fill="white")
    add(svg, "text", "kiln's time over each rival's: shorter is faster", x=LEFT, y=18, font_weight="bold")
    for index, rival in enumerate(rivals):
        add(svg, "rect", x=LEFT + 120 * index, y=30, width=BAR, height=BAR, fill=COLOURS[index])
        add(svg, "text", rival, x=LEFT + 120 * index + 16, y=40)
    add(svg, "line", x1=LEFT + unit, x2=LEFT + unit, y1=TOP - 6, y2=bottom, stroke="#999")
    add(svg, "text", "equal", x=LEFT + unit, y=bottom + 14, text_anchor="middle")
    for number, (name, ratios) in enumerate(rows.items()):
        top = TOP + number * row_height
        add(svg, "text", name, x=LEFT - 8, y=top + (row_height - GAP) / 2 + 4, text_anchor="end")
        for index, ratio in enumerate(ratios):
            y, length = top + index * BAR, round((ratio or 0) * unit)
            add(svg, "rect", x=LEFT, y=y, width=length, height=BAR - 1, fill=COLOURS[index])
            add(
                svg,
                "text",
                f"{ratio:.2f}" if ratio else "the rival fails",
                x=LEFT + length + 4,
                y=y + BAR - 2,
                font_size=10,
            )
    ElementTree(svg).write(path, encoding="unicode")
