"""The figures of `splicevar evaluate`, as tables."""

from typing import Any

from splicevar.cli.display import show_table
from splicevar.evaluation.evidence import BANDS, FALSE_ALARM_RATES


def show_figures(name: str, figures: dict[str, Any]) -> None:
    if "false_alarms" in figures:
        _false_alarms(name, figures["false_alarms"])
    elif "strata" in figures:
        _accuracy(name, figures)
        columns = ("threshold", "sensitivity", "specificity", "lr_positive", "lr_negative")
        rows = [
            ["undefined" if row[key] is None else f"{row[key]:.3f}" for key in columns] for row in figures["thresholds"]
        ]
        show_table("splicevar at or above", rows, columns, stderr=False)
    bands = [
        (
            row["region"],
            "{:g} to {:g}".format(*row["band"]),
            row["positives"],
            row["negatives"],
            "{:,.2f} ({:,.2f}-{:,.2f})".format(row["lr"], *row["lr_interval"]),
            row["acmg"] or "",
        )
        for row in figures["bands"]
    ]
    if bands:
        header = ("region", "score", "positives", "negatives", "ratio", "supports")
        show_table(f"Likelihood ratios, {name}", bands, header, stderr=False)
    if "outcomes" in figures:
        rows = [
            [seen, part["variants"], f"{part['first']:.1%}", f"{part['among_three']:.1%}"]
            for seen, part in figures["outcomes"].items()
        ]
        show_table(f"Outcomes, {name}", rows, ("observed", "variants", "first", "among three"), stderr=False)


def _accuracy(name: str, figures: dict[str, Any]) -> None:
    def with_interval(found: dict[str, Any], metric: str) -> str:
        return "{:.3f} ({:.3f}-{:.3f})".format(found[metric], *found[f"{metric}_interval"])

    rows = []
    for stratum, part in figures["strata"].items():
        lead = [stratum, f"{part['positives']:,} / {part['variants']:,}"]
        for tool, found in part["scores"].items():
            rows.append(
                [*lead, tool, with_interval(found, "ap"), with_interval(found, "auroc"), f"{found['coverage']:.0%}"]
            )
            lead = ["", ""]
        if part["variants"] and not part["scores"]:
            rows.append([*lead, "one class only"])
    title = (
        f"{name} ({figures['unlabelled']:,} alleles without a usable label left out)" if figures["unlabelled"] else name
    )
    show_table(title, rows, ("variants", "positive", "score", "average precision", "AUROC", "scored"), stderr=False)


def _false_alarms(name: str, regions: list[dict[str, Any]]) -> None:
    header = ["region", "positives", "harmless", *(f"found at 1 in {1 / rate:,.0f}" for rate in FALSE_ALARM_RATES)]
    header += [f"found / false at {least}" for least in BANDS[1:-1]]
    rows = [
        [
            *(row[key] for key in header[:3]),
            *(
                f"{row['sensitivity_at'][rate]:.1%}" if rate in row["sensitivity_at"] else "too few"
                for rate in map(str, FALSE_ALARM_RATES)
            ),
            *("{sensitivity:.1%} / {false_alarms:.2%}".format(**each) for each in row["at_or_above"].values()),
        ]
        for row in regions
    ]
    show_table(f"The positives of all sets against {name}", rows, header, stderr=False)
