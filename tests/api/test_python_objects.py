"""scikit-learn's objects, Series and indexes, as Python users pass them."""

import importlib

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import ADASYN, SMOTENC
from imblearn.under_sampling import RandomUnderSampler
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    LeaveOneOut,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    StratifiedKFold,
    TimeSeriesSplit,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC

import penux_bench
from penux_bench import InputError
from penux_bench.results.inline import run_inline
from penux_leaderboard.manuscript.fitting import tuning
from support import cohort

pytestmark = pytest.mark.real_workers
QUICK = {"preset": "quick", "explain": False, "models": "logistic"}
PLAIN = cohort(240).drop(columns="patient")


def by_name():
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), ["crp", "urea"]),
        (OneHotEncoder(handle_unknown="ignore"), ["cause"]),
    )
    return make_pipeline(columns, LogisticRegression())


def plan_of(table=PLAIN, outcome="severe", **settings):
    return penux_bench.check(table, outcome, **QUICK | settings)


def fitted(**settings):
    found, combined = run_inline(plan_of(**settings))
    assert not found.failures
    return found, combined.predictions


@pytest.fixture(scope="module")
def labelled():
    table = PLAIN.set_axis([f"bed {n}" for n in range(len(PLAIN))]).sample(frac=1, random_state=0)
    table.iloc[3] = np.nan
    return table


@pytest.fixture(scope="module")
def run(labelled, tmp_path_factory):
    models = {"mine": (by_name(), {"logisticregression__C": stats.loguniform(0.1, 10)})}
    return penux_bench.run(
        labelled.drop(columns="severe"),
        labelled["severe"].sort_index(),
        **QUICK | {"models": models, "trials": 3},
        out=tmp_path_factory.mktemp("objects"),
        jobs=1,
    )


def test_a_pipeline_that_picks_columns_gives_what_scikit_learn_gives():
    splitter = StratifiedKFold(4, shuffle=True, random_state=1)
    _, predictions = fitted(models=by_name(), splitter=splitter, calibrate=False)
    own = predictions[predictions.pipeline == "logistic_regression+none"].set_index("row")
    X, y = PLAIN.drop(columns="severe"), PLAIN.severe
    for train, test in splitter.split(X, y):
        direct = clone(by_name()).fit(X.iloc[train], y.iloc[train]).predict_proba(X.iloc[test])
        assert np.allclose(own.risk[test], direct[:, 1], atol=1e-6)


def test_predictions_join_back_to_the_table(run, labelled):
    for opened in (run, penux_bench.Run(run.path)):
        auto = opened.predictions.query("pipeline == 'auto'")
        joined = labelled.join(auto, how="inner")
        assert len(joined) == len(labelled) - 1 and (joined.outcome == joined.severe).all()
    shared = [f for f in run.path.rglob("*") if f.is_file() and "private" not in f.parts]
    assert not any(b"bed 1" in file.read_bytes() for file in shared)


def test_the_locked_pipeline_predicts_and_validates(run, tmp_path):
    new = cohort(150, seed=5).drop(columns="patient")
    first, second = new[:80].set_axis(range(500, 580)), new[80:].set_axis(range(900, 970))
    assert penux_bench.predict(run, first).index.equals(first.index)
    alone = penux_bench.validate(
        run, first.drop(columns="severe"), outcome=first.severe.to_numpy(), out=tmp_path / "one"
    )
    both = penux_bench.validate(run, first, second, out=tmp_path / "two")
    truth = pd.concat([first, second]).severe
    for validation in (alone, both):
        found = validation.predictions
        assert (found.outcome.to_numpy() == truth[found.index].to_numpy()).all()
    assert set(both.predictions.index) == set(truth.index)


@pytest.mark.parametrize(
    "index",
    [
        pd.MultiIndex.from_product([range(120), ["first", "second"]], names=["row", None]),
        pd.date_range("2020-01-01", periods=240),
        pd.Index([n if n % 2 else f"x{n}" for n in range(240)]),
    ],
)
def test_any_index_is_kept(index, tmp_path):
    from penux_bench.results.row_labels import FILE, write_labels

    (tmp_path / "private").mkdir()
    write_labels(tmp_path, pd.DataFrame({"row": [7, 2, 7]}), {"": PLAIN.set_axis(index)})
    stored = pd.read_parquet(tmp_path / FILE).index
    assert list(map(str, stored)) == list(map(str, index[[7, 2, 7]]))


def test_a_space_is_searched_and_the_users_estimator_is_left_alone():
    forest = RandomForestClassifier(8)
    space = {"max_depth": np.array([2, 3]), "min_samples_leaf": stats.randint(3, 9)}
    found, first = fitted(models=[(forest, space), LinearSVC()], trials=3)
    chosen = [each.params for each in found.evaluations["random_forest_classifier+none"]]
    assert all(p["max_depth"] in (2, 3) and 3 <= p["min_samples_leaf"] < 9 for p in chosen)
    assert forest.random_state is None and not hasattr(forest, "estimators_")
    pd.testing.assert_frame_equal(first, fitted(models=[(forest, space), LinearSVC()], trials=3)[1])


def test_samplers_selectors_and_imputers_go_in_as_they_are():
    _, mixed = fitted(imbalance=SMOTENC([0]))
    assert "logistic+smotenc" in set(mixed.pipeline)
    samplers = [RandomUnderSampler(), ADASYN()]
    steps = {"selectors": SelectKBest(k=2), "imputer": SimpleImputer(add_indicator=True)}
    _, predictions = fitted(imbalance=samplers, **steps)
    names = {"random_under_sampler", "adasyn"}
    assert {f"logistic+{name}+select_kbest" for name in names} <= set(predictions.pipeline)
    assert (predictions.groupby("pipeline").size() == len(PLAIN)).all()


def test_a_time_series_trains_only_on_the_past():
    days = np.random.default_rng(0).permutation(len(PLAIN))
    when = pd.Series(pd.Timestamp("2015-01-01") + pd.to_timedelta(days, "D"))
    splits = plan_of(splitter=TimeSeriesSplit(3), time=when).splits
    assert len(splits.outer) == 3
    for split in splits.outer:
        assert days[split.outer.train].max() < days[split.outer.scored].min()
        assert all(np.isin(fit.train, split.outer.train).all() for fit in split.inner)


def test_a_splitter_that_ignores_patients_cannot_part_them():
    plan = plan_of(cohort(240), group="patient", splitter=KFold(4, shuffle=True))
    for split in plan.splits.outer:
        train, test = (
            plan.cohort.patient[rows] for rows in (split.outer.train, split.outer.scored)
        )
        assert not set(train) & set(test) and split.outer.set_aside > 0


@pytest.mark.parametrize(
    "splitter, repeats, folds",
    [
        (RepeatedStratifiedKFold(n_splits=4, n_repeats=2), 2, 8),
        (ShuffleSplit(3, test_size=0.3), 3, 3),
    ],
)
def test_rows_that_are_tested_again_make_a_repeat(splitter, repeats, folds):
    outer = plan_of(splitter=splitter).splits.outer
    assert len(outer) == folds and len({split.repeat for split in outer}) == repeats


def test_groups_to_leave_out_are_sites():
    site = np.arange(len(PLAIN)) % 3
    outer = plan_of(splitter=LeaveOneGroupOut(), site=site).splits.outer
    assert [set(site[split.outer.scored]) for split in outer] == [{0}, {1}, {2}]


def test_arrays_alone_make_a_cohort():
    plan = plan_of(PLAIN[["crp", "calcium"]].to_numpy(), PLAIN.severe.to_list())
    assert [column.name for column in plan.cohort.columns] == ["x0", "x1"]
    assert (plan.cohort.y == PLAIN.severe).all()


def test_a_pipeline_sees_the_dtypes_that_it_was_written_for():
    rng, rows = np.random.default_rng(0), len(PLAIN)
    table = PLAIN.assign(
        smoker=rng.random(rows) < 0.3,
        age=rng.integers(20, 90, rows),
        dose=rng.integers(1, 30, rows).astype(float),
        ward=pd.Series(rng.choice(["east", "west"], rows), dtype=object),
        stage=pd.Categorical(rng.integers(1, 4, rows)),
        arm=pd.Categorical(rng.choice(["drug", "placebo"], rows)),
        asa=rng.integers(1, 4, rows),
    )
    seen = []

    def spy(X):
        seen.append(X)
        return X[["crp"]]

    X = table.drop(columns="severe")
    model = make_pipeline(FunctionTransformer(spy), LogisticRegression())
    fitted(table=table, models=model, categorical="asa")
    whole = next(each for each in seen if len(each) == rows)
    pd.testing.assert_frame_equal(whole, X)

    text = make_column_selector(dtype_include=["object", "string"])
    assert text(whole) == ["cause", "ward"]


def test_searches_and_stacks_run_and_the_methods_say_so(tmp_path):
    search = GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=GroupKFold(2))
    models = {
        "searched": make_pipeline(StandardScaler(), search),
        "stacked": StackingClassifier([("only", LogisticRegression())], cv=2),
    }
    given = {"models": models, "group": "patient", "folds": 3, "out": tmp_path, "jobs": 1}
    run = penux_bench.run(cohort(150), "severe", **QUICK | given)
    assert (run.leaderboard.status == "ok").all()
    own, fixed = tuning(run)
    assert "searched" in own and "stacked" in fixed and "searched" not in fixed
    assert "searched (GridSearchCV" in (run.path / "manuscript/methods.txt").read_text("utf-8")


def test_editing_an_estimators_module_changes_its_results_key(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    keys = []
    for body in ("pass", "edited = True", "edited = True"):
        source = f"from sklearn.svm import SVC\nclass Mine(SVC):\n    {body}\n"
        (tmp_path / "own_model.py").write_text(source)
        keys.append(plan_of(models=importlib.import_module("own_model").Mine()).keys["mine+none"])
    assert keys[0] != keys[1] == keys[2]


def test_a_series_takes_a_predictors_place_only_if_it_would_give_the_outcome_away():
    table = PLAIN.assign(grade=PLAIN.severe * 2).drop(columns="severe")
    plan = plan_of(table, table.grade > 0, subtype=table.grade, site=table.noise > 0)
    assert [c.name for c in plan.cohort.columns] == ["crp", "calcium", "noise", "urea", "cause"]
    assert (plan.cohort.y == PLAIN.severe).all()
    assert (plan_of(PLAIN[["crp"]], pd.Categorical(PLAIN.severe)).cohort.y == PLAIN.severe).all()


def test_listed_folds_are_used_as_they_are():
    pairs = [(np.arange(100), np.arange(100, 160)), (np.arange(160), np.arange(160, 240))]
    for split, (train, test) in zip(plan_of(splitter=pairs).splits.outer, pairs, strict=True):
        assert list(split.outer.train) == list(train) and list(split.outer.scored) == list(test)


@pytest.mark.parametrize("last", [3, -1])
def test_numbered_periods_after_an_untested_start_never_train_on_later_rows(last):
    year = np.arange(len(PLAIN)) % 5
    folds = np.array([-1, 0, 1, 2, last])
    forward = penux_bench.Splitter("f", lambda request: folds[year], needs="time")
    for split in plan_of(splitter=forward, time=year + 2015).splits.outer:
        assert set(year[split.outer.train]) == set(range(year[split.outer.scored].min()))


def test_numbered_periods_that_are_all_tested_get_a_notice():
    year = np.arange(len(PLAIN)) % 5
    blocks = penux_bench.Splitter("blocks", lambda request: year, needs="time")
    with pytest.warns(UserWarning, match="later ones too"):
        plan_of(splitter=blocks, time=year + 2015)


@pytest.mark.parametrize(
    "given, advice",
    [
        ({"accept_shift": True}, "a column's name"),
        ({"ids": None}, "a column's name"),
        ({"pipeline": 3}, "a pipeline's name"),
        ({"mapping": ["a"]}, "a dict"),
        ({"out": 5}, "a path"),
        ({"interval": True}, "in `plugins`"),
    ],
)
def test_a_mistake_in_predict_says_what_to_do(run, given, advice):
    with pytest.raises(InputError, match=advice):
        penux_bench.predict(run, PLAIN.head(), **given)


class Uncopyable(ClassifierMixin, BaseEstimator):
    def __init__(self, depth=1):
        self.depth = depth + 1

    def fit(self, X, y):
        return self

    def predict_proba(self, X):
        return np.full((len(X), 2), 0.5)


@pytest.mark.parametrize(
    "settings, advice",
    [
        ({"models": [SVC]}, r"is a class.*SVC\(\)"),
        ({"models": [LinearRegression()]}, "is a regressor"),
        ({"models": [StandardScaler()]}, "gives no risk"),
        ({"models": [Uncopyable()]}, "cannot be copied"),
        ({"models": [make_pipeline(FrozenEstimator(SimpleImputer()), SVC())]}, "seen the test"),
        ({"models": [(SVC(), {"C": stats.loguniform(0, 1)})]}, "starts above 0"),
        ({"splitter": [1, 2]}, "cannot split"),
        ({"models": [3]}, "Give a name, a plugin, or a scikit-learn classifier"),
        ({"models": [(SVC(), {"c": [1]})]}, "Did you mean 'C'"),
        ({"models": [(by_name(), {"C": [1]})]}, "Did you mean 'logisticregression__C'"),
        ({"models": [(SVC(), {"C": 1})]}, "list of choices or a distribution"),
        ({"models": [(SVC(), {"C": stats.norm()})]}, "Use uniform, loguniform or randint"),
        ({"models": {"logistic": SVC()}}, "Rename"),
        ({"models": {"my svm": SVC()}}, "only letters"),
        ({"imbalance": [SVC()]}, "an imbalanced-learn sampler"),
        ({"splitter": 5}, "use folds"),
        ({"splitter": LeaveOneOut()}, "the limit is 100"),
        ({"splitter": StratifiedKFold(500)}, "cannot split the 240"),
        ({"outcome": np.zeros(7)}, "one value for each row"),
        ({"outcome": PLAIN.severe.set_axis(range(1, 241))}, "another index"),
        ({"table": "post-ercp", "outcome": PLAIN.severe}, "Give a column's name"),
        ({"table": PLAIN.severe}, "not a Series"),
        ({"cv": 5}, "no setting called 'cv'"),
        ({"plugins": 3}, "Expected a penux_bench"),
    ],
)
def test_a_mistake_says_what_to_do(settings, advice):
    with pytest.raises(InputError, match=advice):
        plan_of(**settings)
