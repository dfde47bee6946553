import os
import struct
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.common.errors import InputError
from engine.data.source import NeedsPoints
from engine.saving.files import open_document, save_document
from tests.engine.saving.damage import FILES, spoiled_members
from tests.engine.saving.examples import VERSION_1, members_of, scores, talk, write

TABLE = VERSION_1 / "table.elab"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd.elab"


def refusal(path):
    with pytest.raises(InputError) as caught:
        open_document(path)
    return str(caught.value)


def opens_and_fits_or_is_refused(path):
    try:
        document = open_document(path)
    except InputError as error:
        message = str(error)
    else:
        for experiment in document.experiments:
            with suppress(NeedsPoints):
                assert scores(experiment, document.position)
        save_document(document, path)
        return
    assert path.name in message
    assert message.isprintable()


def test_what_is_no_experiment_file_is_named_as_such(path):
    with pytest.raises(FileNotFoundError) as absent:
        path.stat()
    assert absent.value.strerror in refusal(path)  # each system has its own words
    for content, words in (
        (b"", "is empty"),
        (b"x,y\n1,2\n", "not an experiment"),
        (TABLE.read_bytes()[:-30], "cut short"),
    ):
        path.write_bytes(content)
        assert words in refusal(path)
    assert "not an experiment" in refusal(write(path, {"experiment.json": []}))
    assert "not valid JSON" in refusal(write(path, {"experiment.json": b"[" * 100_000}))
    assert "not a file" in refusal(path.parent)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(path):
    os.mkfifo(path)
    assert "not a file" in refusal(path)


def test_a_newer_file_is_recognised_whatever_else_it_holds(path):
    write(path, {"experiment.json": {"format": "ensemble-lab experiment", "version": 3}})
    assert "newer Ensemble Lab, in format 3" in refusal(path)


def test_the_message_names_the_place(path):
    members = members_of(TABLE)
    del members["experiment.json"]["pins"][1]["settings"]["depth"]
    assert (
        refusal(write(path, members))
        == "Cannot open odd.elab, which is damaged: pins[1].settings.depth is missing."
    )


@pytest.mark.parametrize(
    ("place", "value", "words"),
    [
        (("pins", 0, "members"), "many", "pins[0].members: Expected `int`, got `str`"),
        (("experiment", "settings", "depth"), 99, "experiment: Boosting tree depth must be"),
        (("experiment", "settings", "colour"), 1, "experiment.settings has a setting that this release"),
        (("experiment", "source"), 7, "experiment.source refers to nothing"),
        (
            ("sources", 0, "splits", 0, "parts", "type"),
            "int64",
            "sources[0].splits[0].parts.type must be uint8",
        ),
        (
            ("sources", 0, "splits", 0, "parts", "shape"),
            [8, 10],
            "sources[0].splits[0].parts must have the shape [80]",
        ),
        (("note",), "x" * 20_001, "note: Expected `str` of length <= 20000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_value_is_refused_by_its_place(place, value, words, path):
    holder = (members := members_of(TABLE))["experiment.json"]
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    assert f"damaged: {words}" in refusal(write(path, members))


def test_an_absurd_list_of_parts_is_refused_without_being_read(path):
    size = 20_000_000
    with path.open("wb") as file:
        file.write(b"PK")
        file.seek(size)
        file.write(struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 9, 9, size, 0, 0))
    assert "too many parts" in refusal(path)


def test_more_features_per_split_than_there_are_means_all(path):
    members = members_of(TABLE)
    members["experiment.json"]["experiment"]["settings"]["features_per_split"] = 9.0
    assert open_document(write(path, members)).experiment.features_per_split == 2


def test_a_file_cannot_name_another(path):
    members = members_of(TABLE)
    values = members["tables.json"][0]["columns"][0]["values"]
    (outside := path.with_name("column")).write_bytes(members.pop(values["member"]))
    values["member"] = str(outside)
    assert "is missing" in refusal(write(path, members))


@pytest.mark.parametrize("lies", [False, True])
def test_a_bomb_is_refused_without_being_unpacked(lies, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("experiment.json", bytes(80_000_000))
    if lies:
        path.write_bytes(path.read_bytes().replace(struct.pack("<I", 80_000_000), struct.pack("<I", 100)))
    tracemalloc.start()
    message, peak = refusal(path), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ("cannot be unpacked" if lies else "would unpack to 80 MB") in message
    assert peak < 2_000_000


@settings(max_examples=300)
@given(
    st.sampled_from(FILES),
    st.lists(
        st.tuples(st.integers(0, 1500), st.binary(max_size=4), st.integers(0, 4)), min_size=1, max_size=3
    ),
    st.booleans(),
)
def test_any_bytes_end_in_a_result_or_a_message(path, file, changes, from_end):
    content = bytearray(file.read_bytes())
    for place, patch, length in changes:
        at = len(content) - place // 3 if from_end else place
        content[at : at + length] = patch
    path.write_bytes(content)
    opens_and_fits_or_is_refused(path)


@settings(max_examples=400)
@given(spoiled_members())
def test_any_structure_ends_in_a_result_or_a_message(path, members):
    opens_and_fits_or_is_refused(write(path, members))


@pytest.fixture(scope="module")
def talk_file(tmp_path_factory):
    save_document(talk(), path := tmp_path_factory.mktemp("talk") / "talk.elab")
    return path


@settings(max_examples=150)
@given(st.data())
def test_any_structure_with_slides_ends_in_a_result_or_a_message(path, talk_file, data):
    opens_and_fits_or_is_refused(write(path, data.draw(spoiled_members([talk_file]))))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (
            lambda slides: slides[1].update(title="x" * 201),
            "slides[1].title: Expected `str` of length <= 200",
        ),
        (
            lambda slides: slides[2]["experiment"].update(source=9),
            "slides[2]: experiment.source refers to nothing",
        ),
        (
            lambda slides: slides[0]["pins"].extend(slides[0]["pins"]),
            "slides[0].pins must have distinct names",
        ),
        (lambda slides: slides.extend(slides[:1] * 98), "slides: Expected `array` of length <= 100"),
    ],
)
def test_a_damaged_slide_is_refused_by_its_place(spoil, words, path, talk_file):
    spoil((members := members_of(talk_file))["experiment.json"]["slides"])
    assert words in refusal(write(path, members))
