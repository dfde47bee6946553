import pytest
from PySide6.QtWidgets import QSlider

from engine.display.options import CONTROLS
from gui.controls.control_chooser import MAIN_SLIDERS, ControlChooser


def sliders(user):
    panel = user.window.workspace.panel
    return {slider.accessibleName() for slider in panel.findChildren(QSlider) if slider.isVisible()}


def test_only_chosen_controls_show_even_from_under_more(user):
    panel, before = user.window.workspace.panel, sliders(user)
    user.session.set_option(CONTROLS, ["subsample", "learning_rate", "nonsense", 3])
    assert sliders(user) == {"Subsample", "Learning rate"}
    assert [title for title, section in panel.sections.items() if section.isVisible()] == ["Boosting"]
    user.click("Show all controls")
    assert sliders(user) == before
    assert panel.picker.isVisible()
    user.session.set_option(CONTROLS, ["data"])
    assert not sliders(user)
    assert panel.picker.isVisible()
    assert not panel.redraws["train_draw"].isVisible()


@pytest.mark.parametrize("value", [None, "depth", 7])
def test_no_list_shows_everything(user, value):
    before = sliders(user)
    user.session.set_option(CONTROLS, [])
    user.session.set_option(CONTROLS, value)
    assert sliders(user) == before
    assert not user.window.workspace.panel.show_all.isVisible()


def test_tick_boxes_edit_and_follow_the_option(user):
    chooser = ControlChooser(user.session)
    user.session.set_option(CONTROLS, list(MAIN_SLIDERS))
    chooser.boxes["depth"].click()
    chooser.boxes["noise"].click()
    assert sliders(user) == {"Noise", "Learning rate", "Iterations", "Forest size", "Forest tree depth"}
    for box in chooser.boxes.values():
        if not box.isChecked():
            box.click()
    assert user.session.options["controls"] is None
