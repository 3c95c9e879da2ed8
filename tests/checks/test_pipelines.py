"""The check of lesson 05's pipeline names each fault, and takes any sound pipeline."""

import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
)

from rbmcourse.checks import passing

WORDS = ["species", "island", "sex"]
NUMBERS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]


def pipeline(numbers=None, words=None, last=None, columns=WORDS):
    numbers = numbers or [SimpleImputer(), StandardScaler()]
    words = words or OneHotEncoder(handle_unknown="ignore")
    prepare = make_column_transformer(
        (make_pipeline(*numbers), NUMBERS), (words, columns)
    )
    return make_pipeline(prepare, last or Ridge())


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [
        (pipeline(), ""),
        (
            pipeline(
                [MinMaxScaler(), SimpleImputer(strategy="median")], last=RidgeCV()
            ),
            "",
        ),
        (pipeline(words=OneHotEncoder(handle_unknown="ignore", drop="first")), ""),
        (Ridge(), "not a pipeline"),
        (pipeline(last=LinearRegression()), "no ridge at the end"),
        (make_pipeline(SimpleImputer(), Ridge()), "it cannot be fitted"),
        (pipeline(columns=WORDS[:2]), "sex is not used"),
        (pipeline([StandardScaler()]), "a gap stops it"),
        (
            pipeline([SimpleImputer(strategy="constant"), StandardScaler()]),
            "gaps are filled with an odd value",
        ),
        (pipeline([SimpleImputer()]), "the numbers are not standardised"),
        (
            pipeline(words=OrdinalEncoder(encoded_missing_value=-1)),
            "the categories are put in an order",
        ),
        (pipeline(words=OneHotEncoder()), "a new category stops it"),
    ],
)
def test_the_verdict(answer, mistake):
    name = "penguin_pipeline"
    verdict = passing.verdicts_in({name: answer}).judge(name).verdict
    assert (verdict.passed, verdict.mistake) == (not mistake, mistake)
