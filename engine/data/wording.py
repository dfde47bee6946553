"""What weights and an exposure mean for the numbers on show."""

from engine.data.dataset import Schema


def predicted_name(schema: Schema) -> str:
    """What a model's prediction of a number is."""
    return f"{schema.target} / {schema.exposure}" if schema.exposure else schema.target


def weighting_sentences(schema: Schema) -> list[str]:
    """Without their full stops."""
    rate = f"Exposure: {schema.exposure}, so models predict the rate of {schema.target} for one unit of it"
    return [rate] * bool(schema.exposure) + [f"Rows are weighted by {schema.weight}"] * bool(schema.weight)
