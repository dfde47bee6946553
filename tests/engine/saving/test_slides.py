from dataclasses import replace

from engine.saving.contents import disclosure
from engine.saving.document import MOST_SLIDES, Document, Slide
from engine.saving.files import open_document, save_document
from engine.view_state import ViewState
from tests.engine.saving.examples import clinic, members_of, on, scores, talk


def test_slides_reopen_with_their_titles_views_and_scores(tmp_path):
    save_document(before := talk(), tmp_path / "a.elab")
    after = open_document(tmp_path / "a.elab")
    assert [slide.title for slide in after.slides] == ["Patients", "Wähle <b>ν</b>", ""]
    assert [scores(each) for each in after.experiments] == [scores(each) for each in before.experiments]
    first = after.slides[0].view
    assert (first.position, first.options) == (3, {"tab": "data"})
    assert first.pins[0].shares_data(first.experiment)


def test_a_slide_brings_only_the_columns_that_it_uses(tmp_path):
    save_document(talk(), tmp_path / "a.elab")
    members = members_of(tmp_path / "a.elab")
    assert [column["name"] for column in members["tables.json"][0]["columns"]] == ["dose", "recovered"]
    assert not any(word in str(members) for word in ("full name", "Secret", "süd"))
    assert disclosure(talk()) == "80 rows and 2 columns of clinic.csv (for a slide)"


def test_rows_that_were_typed_on_a_slide_are_disclosed():
    document = Document(talk().experiment)
    view = replace(document.view, options={"evidence_scorecard": [["outcome", "guess"], [1, 2]]})
    assert disclosure(replace(document, slides=(Slide("", view),))) == "the scorecard's rows"


def test_the_most_slides_can_each_have_a_table(tmp_path):
    slides = tuple(Slide(str(seed), ViewState(on(clinic(40, seed)))) for seed in range(MOST_SLIDES))
    save_document(replace(talk(), slides=slides), tmp_path / "a.elab")
    assert (
        len({slide.view.experiment.source for slide in open_document(tmp_path / "a.elab").slides})
        == MOST_SLIDES
    )
