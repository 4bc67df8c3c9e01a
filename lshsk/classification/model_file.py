"""Models as `.npz` files of plain arrays. The member `model1` names the format's version and holds a JSON header."""

import json
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.discovery.concepts import Concepts
from lshsk.classification.features.families import FAMILIES, Encoder
from lshsk.classification.learning.classifier import Classifier, Confusion
from lshsk.classification.learning.projection import Projection
from lshsk.classification.specimen import Specimen
from lshsk.core.picture import Picture
from lshsk.errors import DamagedError, InputError, VersionError
from lshsk.files.stored import npz

Model = Classifier | Concepts
Arrays = dict[str, NDArray[Any]]
HEADER = "model1"


def dumps(model: Model) -> bytes:
    header = model.summary()
    if isinstance(model, Classifier):
        header["sharpness"] = model.sharpness
        arrays = _classifier_arrays(model)
    else:
        members, numbers = model.members.astype("<f2"), model.numbers.astype("<i4")
        arrays = {"members": members, "numbers": numbers, "reaches": model.reaches}
    text = np.frombuffer(json.dumps(header).encode(), np.uint8)
    return npz.pack({HEADER: text, "portraits": model.portraits, **arrays})


def loads(data: bytes) -> Model:
    arrays = npz.unpack(data) if data.startswith(b"PK") else {}
    if HEADER not in arrays:
        if any(re.fullmatch(r"model\d+", name) for name in arrays):
            raise VersionError("this model was written by a newer lshsk: upgrade to use it")
        raise InputError("this is not a model: make one with classify --train or --discover")
    try:
        header = json.loads(arrays[HEADER].tobytes())
        model = {"classifier": _classifier, "concepts": _concepts}[header["kind"]](header, arrays)
        _try_out(model)
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise DamagedError("the model is damaged: its parts do not fit together") from error
    return model


def _classifier_arrays(model: Classifier) -> Arrays:
    learned = {f"{name}.{key}": array for name, own in model.encoder.learned.items() for key, array in own.items()}
    return {
        **learned,
        "mean": model.projection.mean,
        "axes": model.projection.axes.astype("<f2"),
        "gains": model.projection.gains,
        "supports": model.supports.astype("<f2"),
        "weights": model.weights,
    }


def _classifier(header: dict[str, Any], arrays: Arrays) -> Model:
    singles = {name: array.astype(np.float32) for name, array in arrays.items() if array.dtype.kind == "f"}
    learned = {
        name: {key.partition(".")[2]: array for key, array in singles.items() if key.startswith(f"{name}.")}
        for name in header["features"]
    }
    if not learned.keys() <= FAMILIES.keys() or singles["weights"].shape[1] != len(header["labels"]):
        raise ValueError("the header does not fit the arrays")
    return Classifier(
        labels=list(header["labels"]),
        counts=list(map(int, header["labels"].values())),
        portraits=arrays["portraits"],
        accuracy=None if header["accuracy"] is None else float(header["accuracy"]),
        confusions=[Confusion(**confusion) for confusion in header["confusions"]],
        encoder=Encoder(learned),
        projection=Projection(singles["mean"], singles["axes"], singles["gains"]),
        supports=singles["supports"],
        weights=singles["weights"],
        sharpness=float(header["sharpness"]),
    )


def _concepts(header: dict[str, Any], arrays: Arrays) -> Model:
    members, reaches = (arrays[name].astype(np.float32) for name in ("members", "reaches"))
    numbers = arrays["numbers"].astype(np.intp, casting="safe")
    if numbers.shape != members.shape[:1] or not ((reaches[numbers] > 0) & (numbers >= 0)).all():
        raise ValueError("a member has no concept")
    return Concepts(members, numbers, reaches, arrays["portraits"])


def _try_out(model: Model) -> None:
    """Using the model once is the surest check that the shapes of its arrays agree."""
    portraits = model.portraits
    if portraits.dtype != np.uint8 or portraits.ndim != 3 or len(portraits) != len(model.labels):
        raise ValueError("the portraits do not fit the labels")
    with np.errstate(all="ignore"):
        blank = Specimen(Picture(np.zeros((8, 8, 1), np.uint8)))
        [prediction] = model.predict(model.encoder.encode(blank)[None])
    if not 0 <= prediction.confidence <= 1:
        raise ValueError("a number is not finite")
