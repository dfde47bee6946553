"""Ways to spoil a file's structure, for the fuzzers."""

import numpy as np
from hypothesis import strategies as st

from tests.engine.saving.examples import VERSION_1, members_of

FILES = sorted(VERSION_1.glob("*.elab"))
_WORDS = [
    "",
    "dose",
    "ward",
    "recovered",
    "yes",
    "table",
    "drawing",
    "simulated",
    "number",
    "category",
    "date",
]
_WORDS += ["regression", "time", "group", "flag", "file", "left out", "moons", "\ud800", "<b>", "arrays/0"]
_PLAIN = st.sampled_from(
    [None, True, False, 0, 1, 2, 3, -1, 0.0, 0.5, 2.0, 1e-320, 1e308, 2**40, 10**400, *_WORDS]
)
VALUES = _PLAIN | st.lists(_PLAIN, max_size=3) | st.dictionaries(st.sampled_from(_WORDS), _PLAIN, max_size=2)
_FLOATS = st.sampled_from([np.nan, np.inf, -1.0, 0.0, 0.5, 1.0, 99.0, 1e30, -1e300, 5e-324])


def _places(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _places(value)


@st.composite
def spoiled_members(draw, files=FILES):
    members = members_of(draw(st.sampled_from(files)))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))  # hypothesis would favour the first places
    for _ in range(draw(st.integers(1, 2))):
        places = list(_places(members))
        holder, key = places[random.integers(len(places))]
        if isinstance(holder[key], bytes) and holder[key]:
            patch = np.float64(draw(_FLOATS)).tobytes() * draw(st.sampled_from([1, 10**4]))
            at = 8 * random.integers(len(holder[key]) // 8 + 1) * (len(patch) == 8)
            holder[key] = (holder[key][:at] + patch + holder[key][at + len(patch) :])[: len(holder[key])]
        elif random.random() < 0.1:
            del holder[key]
        else:
            holder[key] = draw(VALUES)
    return members
