"""The benchmarks' results as Markdown."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

MEAN = "Geometric mean"


def line(cells):
    return "| " + " | ".join(cells) + " |\n"


def figure(number):
    return "" if number is None else f"{number:.2f}" if number < 2 else f"{number:.1f}"


@dataclass
class Summary:
    """A row of the page's first table."""

    title: str
    ratios: dict

    @classmethod
    def of(cls, title, rows, column):
        return cls(title, {name: row[column] for name, row in rows.items() if row[column] is not None})

    def __str__(self):
        worst = min(self.ratios, key=self.ratios.get)
        mean = geometric_mean(self.ratios.values())
        return line([self.title, str(len(self.ratios)), figure(mean), figure(self.ratios[worst]), f"`{worst}`"])


@dataclass
class Results:
    corner: str
    # Each row's figures by column, by the row's name. A figure that does not apply is None.
    rows: dict
    summaries: list
    mismatches: list

    def table(self):
        columns = list(next(iter(self.rows.values())))
        lines = [[self.corner, *columns], ["---"] + ["--:"] * len(columns)]
        lines += [[name, *map(figure, row.values())] for name, row in self.rows.items()]
        if self.summaries:
            lists = ([row[column] for row in self.rows.values() if row[column] is not None] for column in columns)
            lines.append([f"**{MEAN}**", *(f"**{figure(geometric_mean(each))}**" if each else "" for each in lists)])
        return "".join(map(line, lines))

    def __str__(self):
        summaries = "".join(str(summary) for summary in self.summaries if summary.ratios)
        return f"{self.table()}\n{summaries}\n{conditions()}"


def conditions():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = processor[1] if processor else "an unnamed processor"
    return f"Measured on {os.cpu_count()} cores ({name}), under a load average of {os.getloadavg()[0]:.0f}.\n"


def update(path, benchmark, results):
    """Renews the benchmark's rows of the first table, and its own table if the page has one."""
    text = path.read_text()
    for summary in results.summaries:
        row = rf"^\| {re.escape(summary.title)} \|.*\n"
        text = re.sub(row, lambda _: str(summary), text, count=1, flags=re.MULTILINE)
    for name, part in {benchmark: results.table(), "conditions": conditions()}.items():
        text = re.sub(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end of {name} -->)", lambda _: part, text, flags=re.DOTALL)
    path.write_text(text)
