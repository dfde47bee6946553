from engine.experiment import Experiment
from engine.tables import TableSource, parse_table

TEXT = "x,z,y\n" + "\n".join(f"{at * 37 % 101},{at * 53 % 89},{at * 7 % 13 + at / 9}" for at in range(80))


def test_a_new_window_knows_that_an_unsaved_tables_test_set_was_opened(open_window):
    def launch():
        source = TableSource.guess(parse_table(TEXT), "y")
        return open_window(Experiment(source, iterations=5, forest_size=3), "evidence")

    first = launch()
    assert first.settle().page.seal.title.text() == "The test set is sealed"
    first.click("Open the test set")
    first.click("Yes, open it")
    first.settle()
    assert launch().settle().page.seal.title.text() == "The test set has been seen"
