"""The table of a run, with the worst ratios first."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from .results import OURS, PEERS, Measurement, agree
from .row import Row

GOAL = 1.25
GOAL_AGAINST_INEXACT = 4


class Report:
    def __init__(self, rows: Mapping[str, Row], measurements: Sequence[Measurement]) -> None:
        self.rows = rows
        self.failed = [each for each in measurements if each.failure]
        self.timed: dict[str, dict[str, Measurement]] = {name: {} for name in rows}
        for each in measurements:
            if each.seconds:
                self.timed[each.row][each.who] = each

    def ratio(self, name: str, who: str) -> float:
        """To the best peer, or 0 if either has no time."""
        timed = self.timed[name]
        best = min((timed[peer].seconds for peer in PEERS if peer in timed), default=0)
        return timed[who].seconds / best if best and who in timed else 0

    def dissenters(self, name: str) -> list[str]:
        """Those whose results no other library confirms."""
        timed, found = self.timed[name], []
        for who, own in timed.items():
            others = [timed[x] for x in timed if x != who and (x in PEERS or who in PEERS)]
            if others and not any(agree(self.rows[name], own, other) for other in others):
                found.append(who)
        return found

    def ours_are_right(self) -> bool:
        wrong = [who for name in self.rows for who in self.dissenters(name)]
        return not set(OURS) & {*wrong, *(each.who for each in self.failed)}

    def table(self) -> Iterator[str]:
        headings = "".join(f"{who[-7:]:>10}" for who in (*OURS, *PEERS))
        yield "Ratios to the best peer, then microseconds. * A peer's method is less accurate."
        yield f"{'':36}{OURS[0]:>7}{OURS[1]:>7}{headings}  inputs"
        for name in sorted(self.rows, key=lambda name: -max(self.ratio(name, x) for x in OURS)):
            row, timed = self.rows[name], self.timed[name]
            ratios = "".join(cell(self.ratio(name, who), 7, 2) for who in OURS)
            times = "".join(
                cell(timed[who].seconds * 1e6 if who in timed else 0, 10, 1)
                for who in (*OURS, *PEERS)
            )
            inputs = (f"{x.dtype}[{'x'.join(map(str, x.shape))}]" for x in row.inputs)
            title = name + " *" * bool(row.inexact)
            yield f"{title:36}{ratios}{times}  {' '.join(dict.fromkeys(inputs))}"

    def summary(self, who: str) -> Iterator[str]:
        ratios = {name: ratio for name in self.rows if (ratio := self.ratio(name, who))}
        if not ratios:
            return
        by_kind = defaultdict(list)
        for name, ratio in ratios.items():
            by_kind[name.partition("/")[0]].append(ratio)
        missed = sum(
            ratio > (GOAL_AGAINST_INEXACT if self.rows[name].inexact else GOAL)
            for name, ratio in ratios.items()
        )
        yield (
            f"{who}: geometric mean {statistics.geometric_mean(ratios.values()):.3f} of "
            f"{len(ratios)} rows; {missed} above {GOAL} (or {GOAL_AGAINST_INEXACT} with a *)"
        )
        means = (f"{kind} {statistics.geometric_mean(x):.2f}" for kind, x in by_kind.items())
        yield "  " + ", ".join(means)

    def remarks(self) -> Iterator[str]:
        for name, row in self.rows.items():
            if row.inexact:
                yield f"* {name}: {row.inexact}"
        for each in self.failed:
            verdict = "FAILED" if each.who in OURS else "no time"
            yield f"{verdict} {each.row}, {each.who}: {each.failure}"
        for name in self.rows:
            for who in self.dissenters(name):
                yield f"{'WRONG' if who in OURS else 'differs'} {name}, {who}"

    def __str__(self) -> str:
        summaries = [line for who in OURS for line in self.summary(who)]
        return "\n".join([*self.table(), "", *self.remarks(), "", *summaries])


def cell(value: float, width: int, decimals: int) -> str:
    return f" {value:{width - 1}.{decimals}f}" if value else f"{'-':>{width}}"
