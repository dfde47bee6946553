"""The notebook way to answer a slider move: refit with scikit-learn and redraw with matplotlib.

As a script it draws the figure once, for the launch benchmark.
"""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.datasets import make_moons
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier


def redraw(X, y, X_validation, y_validation, rate=0.1, rounds=300, depth=3):
    figure = Figure(figsize=(13.66, 7.68), dpi=100)
    cells = np.stack(np.meshgrid(*np.linspace(X.min(axis=0), X.max(axis=0), 200).T), axis=-1).reshape(-1, 2)
    models = (
        AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), n_estimators=rounds, learning_rate=rate),
        GradientBoostingClassifier(n_estimators=rounds, learning_rate=rate, max_depth=depth),
    )
    for model, (above, below) in zip(models, figure.subplots(2, 2).T, strict=True):
        model.fit(X, y)
        extent = np.column_stack([X.min(axis=0), X.max(axis=0)]).ravel()
        above.imshow(model.predict_proba(cells)[:, 1].reshape(200, 200), origin="lower", extent=extent)
        above.scatter(*X.T, c=y)
        for cases, labels in ((X, y), (X_validation, y_validation)):
            below.plot([np.mean(predicted != labels) for predicted in model.staged_predict(cases)])
    FigureCanvasAgg(figure).draw()


if __name__ == "__main__":
    redraw(*make_moons(300, noise=0.3, random_state=0), *make_moons(2_000, noise=0.3, random_state=1))
    print("drawn", flush=True)
