import pickle

import numpy as np
import pytest
from PIL import Image
from shape_specs import scribble
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from lshsk import InputError, ShapeClassifier

RNG = np.random.default_rng(0)
IMAGES = np.array([scribble(name, RNG) for name in ("zigzag", "ground", "diode") for _ in range(4)])
NUMBERS = np.repeat([10, 2, 7], 4)


@pytest.mark.parametrize("labels", [NUMBERS, NUMBERS.astype(str), NUMBERS > 5, NUMBERS.astype(np.uint8)])
def test_labels_keep_their_type(labels):
    found = ShapeClassifier().fit(IMAGES[::2], labels[::2]).predict(IMAGES[1::2])
    np.testing.assert_array_equal(found, labels[1::2], strict=True)


def test_probabilities_follow_the_classes_and_sum_to_one_even_for_a_blank():
    fitted = pickle.loads(pickle.dumps(ShapeClassifier().fit(IMAGES, NUMBERS)))
    chances = fitted.predict_proba([IMAGES[0], IMAGES[0] * 0])
    assert (fitted.classes_.tolist(), chances[0].argmax()) == ([2, 7, 10], 2)
    np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_it_cross_validates_as_the_last_step_of_a_pipeline():
    pipeline = make_pipeline(FunctionTransformer(lambda rows: rows / 255), ShapeClassifier())
    assert is_classifier(pipeline)
    assert cross_val_score(pipeline, IMAGES.reshape(12, -1), NUMBERS, cv=2).tolist() == [1, 1]


def test_it_gives_features_to_another_classifier(tmp_path):
    paths = np.array([str(tmp_path / f"{number}.png") for number in range(12)])
    for image, path in zip(IMAGES, paths, strict=True):
        Image.fromarray(image).save(path)
    pipeline = make_pipeline(ShapeClassifier(), LogisticRegression())
    assert cross_val_score(pipeline, paths, NUMBERS, cv=2).tolist() == [1, 1]


def test_its_parameters_can_be_searched():
    search = GridSearchCV(ShapeClassifier(), {"features": [["color"], ["drawing"]]}, cv=2).fit(list(IMAGES), NUMBERS)
    assert clone(search.best_estimator_).features == ["drawing"]


def test_mistakes_are_named():
    with pytest.raises(InputError, match="not fitted"):
        ShapeClassifier().predict(IMAGES)
    with pytest.raises(InputError, match="12 images but 11 labels"):
        ShapeClassifier().fit(IMAGES, NUMBERS[1:])
    with pytest.raises(InputError, match="give its `shape`"):
        ShapeClassifier().fit(IMAGES[:, 1:].reshape(12, -1), NUMBERS)
    with pytest.raises(InputError, match="no parameter called 'C'"):
        ShapeClassifier().set_params(C=1)
