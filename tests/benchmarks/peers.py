"""Other libraries doing a workload, from raw arrays to curves. Each returns its final validation score."""

import warnings

import numpy as np
from threadpoolctl import threadpool_limits

L2, SUBSAMPLE, QUANTILE = 3, 0.7, 0.9
# Unless told otherwise, the peers shorten their Poisson steps.
_LIGHTGBM_LOSSES = {
    None: {"objective": "l2"},
    "absolute": {"objective": "l1"},
    "quantile": {"objective": "quantile", "alpha": QUANTILE},
    "poisson": {"objective": "poisson", "poisson_max_delta_step": 1e-9},
}
_XGBOOST_LOSSES = {
    None: {"objective": "reg:squarederror"},
    "absolute": {"objective": "reg:absoluteerror"},
    "quantile": {"objective": "reg:quantileerror", "quantile_alpha": QUANTILE},
    "poisson": {"objective": "count:poisson", "max_delta_step": 0},
    "gamma": {"objective": "reg:gamma"},
    "tweedie": {"objective": "reg:tweedie"},
}


def score(task, predicted, observed):
    return (
        np.sqrt(np.mean((predicted - observed) ** 2))
        if task == "regression"
        else np.mean(predicted != observed)
    )


def _staged(model, work, data):
    model.fit(data.X, data.y)
    curves = [
        [score(data.task, predicted, y) for predicted in model.staged_predict(X)]
        for X, y in ((data.X, data.y), (data.X_validation, data.y_validation))
    ]
    return curves[1][-1]


def lightgbm(work, data, threads):
    import lightgbm

    classes = len(np.unique(data.y))
    objective = {"objective": "binary", "metric": "binary_error"}
    if data.task == "regression":
        objective = _LIGHTGBM_LOSSES.get(work.loss, {"objective": work.loss}) | {"metric": "rmse"}
    elif classes > 2:
        objective = {"objective": "multiclass", "num_class": classes, "metric": "multi_error"}
    settings = {
        "learning_rate": work.rate,
        "max_depth": work.depth,
        "num_leaves": 2**work.depth,
        "min_data_in_leaf": 1,
        "num_threads": threads,
        "verbose": -1,
    }
    if work.has_table_defaults:
        settings |= {"lambda_l2": L2, "bagging_fraction": SUBSAMPLE, "bagging_freq": 1}
        settings |= {"feature_fraction_bynode": work.features_per_split / data.X.shape[1]}
    train = lightgbm.Dataset(data.X, data.y, categorical_feature=data.categories or "auto")
    validation, curves = lightgbm.Dataset(data.X_validation, data.y_validation, reference=train), {}
    lightgbm.train(
        objective | settings,
        train,
        work.members,
        valid_sets=[train, validation],
        valid_names=["train", "validation"],
        callbacks=[lightgbm.record_evaluation(curves)],
    )
    return curves["validation"][objective["metric"]][-1]


def _like_xgboost(library, work, data, threads, train, validation):
    classes = len(np.unique(data.y))
    settings = {"objective": "binary:logistic", "eval_metric": "error"}
    if data.task == "regression":
        settings = _XGBOOST_LOSSES[work.loss] | {"eval_metric": "rmse"}
    elif classes > 2:
        settings = {"objective": "multi:softprob", "num_class": classes, "eval_metric": "merror"}
    settings |= {"eta": work.rate, "max_depth": work.depth, "lambda": 0, "min_child_weight": 1e-3}
    if work.has_table_defaults:
        settings |= {"lambda": L2, "subsample": SUBSAMPLE}
        settings |= {"colsample_bynode": work.features_per_split / data.X.shape[1]}
    curves = {}
    library.train(
        settings | {"nthread": threads},
        train,
        work.members,
        evals=[(train, "train"), (validation, "validation")],
        evals_result=curves,
        verbose_eval=False,
    )
    return curves["validation"][settings["eval_metric"]][-1]


def xgboost(work, data, threads):
    import xgboost

    train = xgboost.QuantileDMatrix(data.X, data.y, nthread=threads)
    validation = xgboost.QuantileDMatrix(data.X_validation, data.y_validation, ref=train, nthread=threads)
    return _like_xgboost(xgboost, work, data, threads, train, validation)


def hessboost(work, data, threads):
    import hessboost

    kinds = ["c" if at in data.categories else "q" for at in range(data.X.shape[1])]
    train = hessboost.DMatrix(data.X, data.y, feature_types=kinds)
    validation = hessboost.DMatrix(data.X_validation, data.y_validation, feature_types=kinds)
    return _like_xgboost(hessboost, work, data, threads, train, validation)


def sklearn_histogram(work, data, threads):
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    kind = HistGradientBoostingRegressor if data.task == "regression" else HistGradientBoostingClassifier
    model = kind(
        learning_rate=work.rate,
        max_iter=work.members,
        max_depth=work.depth,
        max_leaf_nodes=None,
        min_samples_leaf=1,
        early_stopping=False,
    )
    with threadpool_limits(threads):
        return _staged(model, work, data)


def sklearn_boosting(work, data, threads):
    from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

    kind = GradientBoostingRegressor if data.task == "regression" else GradientBoostingClassifier
    return _staged(kind(learning_rate=work.rate, n_estimators=work.members, max_depth=work.depth), work, data)


def sklearn_adaboost(work, data, threads):
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    learner = DecisionTreeClassifier(max_depth=work.depth)
    return _staged(
        AdaBoostClassifier(learner, n_estimators=work.members, learning_rate=work.rate), work, data
    )


def _forest(library, work, data, threads):
    """Timed without curves: one fit and one prediction of the validation rows."""
    kind = library.RandomForestRegressor if data.task == "regression" else library.RandomForestClassifier
    model = kind(
        n_estimators=work.members, max_features=work.features_per_split, n_jobs=threads, random_state=0
    )
    with warnings.catch_warnings(action="ignore"):
        return score(data.task, model.fit(data.X, data.y).predict(data.X_validation), data.y_validation)


def sklearn_forest(work, data, threads):
    from sklearn import ensemble

    return _forest(ensemble, work, data, threads)


def intelex_forest(work, data, threads):
    from sklearnex import ensemble

    return _forest(ensemble, work, data, threads)


# Each peer's name, its package, and the thread counts that it is tried with.
PEERS = {
    lightgbm: ("LightGBM", "lightgbm", (1, 2)),
    xgboost: ("XGBoost", "xgboost", (1, 2)),
    hessboost: ("hessboost", "hessboost", (1, 2)),
    sklearn_histogram: ("scikit-learn histogram", "sklearn", (1, 2)),
    sklearn_boosting: ("scikit-learn exact", "sklearn", (1,)),
    sklearn_adaboost: ("scikit-learn", "sklearn", (1,)),
    sklearn_forest: ("scikit-learn", "sklearn", (1, 2)),
    intelex_forest: ("intelex", "sklearnex", (1, 2)),
}
