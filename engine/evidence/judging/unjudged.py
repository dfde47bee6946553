"""What stands in for a verdict when there is nothing to judge on."""

import math

from engine.data.source import Split
from engine.evidence.judging.verdict import Verdict


def unjudged(split: Split) -> Verdict:
    return Verdict(
        call="too_few_cases",
        leader="",
        runner_up=None,
        difference=math.nan,
        interval=(math.nan, math.nan),
        standings=(),
        cases=0,
        headline="No validation cases",
        summary=f"{split.method.capitalize()}, so no model can be called better.",
        notes=(
            "A training score shows how closely a model fits these points, not how well it predicts new ones.",
        ),
        settings="",
    )
