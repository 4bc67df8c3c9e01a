"""A trained model in scikit-learn's conventions, without needing scikit-learn."""

# ruff: noqa: N803

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lshsk.api.classifying import encode_all, train
from lshsk.api.sources import Input
from lshsk.classification.features.dictionary import Matrix
from lshsk.errors import InputError

Images = Iterable[Input] | NDArray[Any]


@dataclass(eq=False)
class ShapeClassifier:
    """For `Pipeline`, `cross_val_score` and their like. `features` and `jobs` are those of `train`.

    X is a list of images or paths, an array of images, or a table with one image a row. A row is folded to `shape`,
    which is square by default. After `fit`, `model_` is the model and `classes_` has the labels.
    """

    features: Sequence[str] = ()
    jobs: int | None = 1
    shape: tuple[int, ...] | None = None

    def fit(self, X: Images, y: ArrayLike) -> Self:
        self.classes_, classes = np.unique(np.ravel(y), return_inverse=True)
        images = self._images(X)
        if len(images) != len(classes):
            raise InputError(f"there are {len(images)} images but {len(classes)} labels")
        examples: dict[str, list[Input]] = {str(label): [] for label in self.classes_}
        for image, number in zip(images, classes, strict=True):
            examples[str(self.classes_[number])].append(image)
        self.model_ = train(examples, self.features, self.jobs)
        return self

    def predict(self, X: Images) -> NDArray[Any]:
        """Always one of `classes_`, even for an image that `classify` would give no label."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Images) -> NDArray[np.float64]:
        """(images, classes). Each row sums to 1: the chance of none is shared equally."""
        chances = np.concatenate([self.model_.chances(rows)[0] for rows in self._encoded(X)], dtype=float)
        none = np.maximum(1 - chances.sum(axis=1, keepdims=True), 0)
        return np.asarray((chances + none / len(self.classes_)) / (chances.sum(axis=1, keepdims=True) + none))

    def transform(self, X: Images) -> Matrix:
        """The short vectors that the model compares."""
        return np.concatenate([self.model_.projection.apply(rows).rows for rows in self._encoded(X)])

    def fit_transform(self, X: Images, y: ArrayLike) -> Matrix:
        images = self._images(X)
        return self.fit(images, y).transform(images)

    def score(self, X: Images, y: ArrayLike) -> float:
        return float(np.mean(self.predict(X) == np.ravel(y)))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise InputError(f"there is no parameter called {min(unknown)!r}")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this."""
        from sklearn.utils import ClassifierTags, Tags, TargetTags, TransformerTags

        return Tags("classifier", TargetTags(required=True), TransformerTags(), ClassifierTags())

    def _encoded(self, images: Images) -> Iterator[Matrix]:
        if not hasattr(self, "model_"):
            raise InputError("this ShapeClassifier is not fitted yet: call fit first")
        return encode_all(self._images(images), self.model_, self.jobs)

    def _images(self, images: Images) -> list[Input]:
        if not hasattr(images, "__array__"):
            return list(images)
        table = np.asarray(images)
        if table.dtype.kind not in "buif":
            return list(table.ravel().tolist())
        if table.ndim == 2:
            shape = self.shape or (math.isqrt(table.shape[1]),) * 2
            if math.prod(shape) != table.shape[1]:
                raise InputError(f"a row of {table.shape[1]} values is no image of shape {shape}: give its `shape`")
            table = table.reshape(-1, *shape)
        return [_as_levels(image) for image in table]


def _as_levels(image: NDArray[Any]) -> NDArray[np.uint8]:
    """Tables come scaled in every way, so values that are not bytes are stretched to fill 0 to 255."""
    if image.dtype == np.uint8:
        return image
    levels = image.astype(float) - image.min()
    return np.asarray(np.rint(levels * 255 / (levels.max() or 1)), np.uint8)
