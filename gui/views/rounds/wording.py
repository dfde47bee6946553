"""Names for cases and classes."""

from engine.rounds.general import Round
from gui.plots import short_number


def class_name(round_: Round, label: float) -> str:
    return round_.fit.schema.class_names[int(label)]


def for_class(round_: Round, output: int) -> str:
    return f", for {class_name(round_, output)}" if round_.classes > 2 else ""


def show_outcome(round_: Round, case: int) -> str:
    outcome = round_.train.outcome[case]
    return class_name(round_, outcome) if round_.classes else short_number(outcome, 6)


def case_title(round_: Round, case: int) -> str:
    train, outcome = round_.train, show_outcome(round_, case)
    if train.exposure is not None and train.schema.exposure:
        outcome = f"{short_number(train.observed[case], 6)} / {short_number(train.exposure[case])}"
    return f"Row {train.row_numbers[case]} ({round_.fit.schema.predicted_name} = {outcome})"


def weight_name(round_: Round) -> str:
    """The columns that the case weights come from."""
    schema = round_.fit.schema
    return " × ".join(filter(None, (schema.weight, schema.exposure))) or "the case weight"


def outcome_heading(round_: Round) -> str:
    return "rate y" if round_.fit.schema.exposure else round_.fit.schema.target


def prediction_name(round_: Round, output: int) -> str:
    if not round_.classes:
        return round_.fit.schema.predicted_name
    return f"P({class_name(round_, output if round_.classes > 2 else 1)})"


def class_codes_note(round_: Round, symbol: str, codes: tuple[str, str]) -> str:
    """Which number stands for which of two classes, unless their names say so."""
    names = round_.fit.schema.class_names
    if len(names) != 2 or tuple(names) == codes:
        return ""
    return f" Here {symbol} is {codes[1]} for {names[1]} and {codes[0]} for {names[0]}."
