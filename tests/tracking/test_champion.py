"""A champion that is loaded from MLflow."""

import lightgbm
import mlflow
import numpy as np
import pandas as pd
import pytest
from mlflow.models import infer_signature
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import glassgap
from glassgap.errors import InputError
from glassgap.run.champion import champion_scores
from glassgap.settings import Settings
from glassgap.tables.prepare import prepare
from tests.made_up import loans
from tests.tracking.studies import recipe, version_tags

FRAME = loans(200)
X, BAD = FRAME[["age", "debt ratio"]].astype(float), FRAME["default"] == "bad"


def registered(folder, flavor, model, signature=True, **options):
    if flavor is mlflow.sklearn:
        options["serialization_format"] = "cloudpickle"
    key = {mlflow.sklearn: "sk_model", mlflow.lightgbm: "lgb_model"}.get(flavor, "python_model")
    schema = {"signature": infer_signature(X)} if signature else {}
    flavor.save_model(
        path=folder / "saved", pip_requirements=[], **{key: model}, **schema, **options
    )
    client = mlflow.MlflowClient()
    client.create_registered_model("production")
    client.create_model_version("production", str(folder / "saved"))
    client.set_registered_model_alias("production", "live", 1)
    return "models:/production@live"


def scores(uri):
    settings = Settings(target="default", champion=uri)
    return champion_scores(settings, [prepare(FRAME, "loans", settings)])[1][0][:, -1]


def test_a_surrogate_of_a_registered_model_records_the_version_that_it_explains(workdir):
    model = LogisticRegression().fit(X, FRAME["default"])
    uri = registered(workdir, mlflow.sklearn, model)
    np.testing.assert_allclose(scores(uri), model.predict_proba(X)[:, 0])
    result = glassgap.compare(FRAME, "default", recipe=recipe(workdir), champion=uri)
    own = result.register("explained", "surrogate")
    assert version_tags("explained")["explains"] == "models:/production/1"
    result.register("replacement", "white_box")
    assert "explains" not in version_tags("replacement")
    np.testing.assert_allclose(scores(own), result.surrogate.predict(FRAME)["probability"])


def test_a_model_without_a_signature_or_probabilities_gives_its_margins(workdir):
    model = LinearSVC().fit(X, BAD)
    uri = registered(workdir, mlflow.sklearn, model, signature=False)
    np.testing.assert_allclose(scores(uri), model.decision_function(X))


def test_lightgbm_is_given_its_columns_although_it_renames_them(workdir):
    model = lightgbm.LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1).fit(X, BAD)
    options = {"signature": False, "serialization_format": "cloudpickle"}
    uri = registered(workdir, mlflow.lightgbm, model, **options)
    np.testing.assert_allclose(scores(uri), model.predict_proba(X)[:, 1])


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
@pytest.mark.parametrize(
    "predict",
    [
        lambda rows: rows["debt ratio"].to_numpy(),
        lambda rows: pd.DataFrame({"label": "bad", "Probability": rows["debt ratio"], "n": 1}),
        lambda rows: pd.DataFrame({"good": 1 - rows["debt ratio"], "bad": rows["debt ratio"]}),
    ],
)
def test_a_pyfunc_is_given_the_types_of_its_signature(workdir, predict):
    np.testing.assert_allclose(scores(registered(workdir, mlflow.pyfunc, predict)), X["debt ratio"])


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
def test_labels_alone_are_refused(workdir):
    uri = registered(workdir, mlflow.pyfunc, lambda rows: (rows["debt ratio"] > 0.5).astype(int))
    with pytest.raises(InputError, match="labels only"):
        scores(uri)
