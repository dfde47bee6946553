from tests.gui.monkey import Monkey


def test_random_actions_raise_nothing_and_end_on_the_right_plots(protected_application, tmp_path):
    monkey = Monkey(seed=1, folder=tmp_path)
    try:
        assert not monkey.run(200), "\n\n".join(monkey.faults)
    finally:
        monkey.window.close()
        monkey.window.deleteLater()
