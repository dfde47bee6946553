"""What was guessed about a table, in one line."""

from engine.common.wording import counted
from engine.tables.source import TableSource

_SPLITS = {"time": "in time order", "group": "by", "flag": "by the flag"}
_NAMED = 3


def guesses_line(source: TableSource) -> str:
    table, classes = source.table, source.class_count
    kind = f"{classes} classes" if classes else "a count" if source.usual_loss == "poisson" else "a number"
    sentences = [
        f"{table.name}: {counted(len(table), 'row')}, predicting {_brief(source.target)} "
        f"({kind}) from {counted(source.feature_count, 'feature')}"
    ]
    if source.method in _SPLITS:
        column = "" if source.method == "time" else f" {_brief(source.split_column or '')}"
        sentences[0] += f", split {_SPLITS[source.method]}{column}"
    sentences += source.schema.weighting_sentences
    if ignored := [
        name for name in source.ignored if name not in (source.split_column, *source.weighting.values())
    ]:
        named = ", ".join(f"{_brief(name)} ({source.ignored[name]})" for name in ignored[:_NAMED])
        more = f" and {len(ignored) - _NAMED:,} more" if len(ignored) > _NAMED else ""
        sentences.append(f"Left out {named}{more}")
    if dropped := len(table) - table[source.target].present_count:
        sentences.append(f"Dropped {counted(dropped, 'row')} without a target")
    for role, name in source.weighting.items():
        if zeros := int((table[name].values == 0).sum()):
            sentences.append(f"Dropped {counted(zeros, 'row')} whose {role} is 0")
    if source.exposure_problem:
        sentences.append(source.exposure_problem.removesuffix("."))
    if table.notes:
        sentences.append(f"The Data tab has {counted(len(table.notes), 'note')} on how it was read")
    return ". ".join(sentences) + "."


def _brief(name: str) -> str:
    return name if len(name) <= 32 else name[:31] + "…"
