"""Storing and loading a course's numbered models. Model 0 is that of a course which has not been fitted.

A model that only lacks some edited items of an earlier one is stored as their ids.
"""

import hashlib
import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace

import numpy as np
from grpc import StatusCode
from sqlalchemy import Connection, select

from stepwell.client import CallError
from stepwell.client.convert.messages import parameters_from, parameters_message
from stepwell.client.convert.revisions import revised_model
from stepwell.course.content import Content
from stepwell.course.log import Log
from stepwell.measurement import tracers
from stepwell.measurement.pipeline import FittedModel, ModelFit
from stepwell.runtime.db.formats import CHANGES, FORMAT, check_format
from stepwell.runtime.db.sql import AnyRow, insert_all
from stepwell.v1.course_pb2 import FittedItem, Model, Prerequisite
from stepwell.v1.psychometrics_pb2 import FitSettings
from stepwell_psychometrics_inference.tables import models

_c = models.c


@dataclass(frozen=True)
class ModelWithWeights:
    """A model with its tracer's weights. The default is that of a course which has not been fitted."""

    model: Model = field(default_factory=lambda: Model(tracer=tracers.TrainedTracer().name))
    weights: bytes = b""

    @classmethod
    def of(cls, fit: ModelFit, kind: str) -> "ModelWithWeights":
        parameters = fit.parameters.by_id()
        model = Model(
            kind=kind,
            tracer=fit.tracer.name,
            forgetting=fit.tracer.forgetting,
            items=[
                FittedItem(id=item, parameters=parameters_message(parameters[item]), **asdict(summary))
                for item, summary in fit.items.items()
            ],
            inferred_prerequisites=[Prerequisite(prerequisite=a, concept=b) for a, b in fit.inferred_prerequisites],
            log_likelihood=fit.log_likelihood,
            converged=fit.converged,
            learners=fit.learners,
            responses=fit.responses,
            mean_score=fit.mean_score,
            abilities=fit.abilities.tolist(),
        )
        return cls(model, fit.tracer.weights)

    def to_library(self) -> FittedModel:
        links = tuple((link.prerequisite, link.concept) for link in self.model.inferred_prerequisites)
        return FittedModel(parameters_from(self.model), links, self.trained)

    @property
    def trained(self) -> tracers.TrainedTracer:
        return tracers.TrainedTracer(self.model.tracer, self.weights, forgetting=tuple(self.model.forgetting))


@dataclass(frozen=True)
class FullAndHoldoutFits:
    """The model that serves, and the same fit without the held-out learners.

    `holdout` is None where `full` was not fitted to those learners, or the log was too small to spare anyone.
    """

    full: ModelWithWeights = field(default_factory=ModelWithWeights)
    holdout: ModelWithWeights | None = None


@dataclass(frozen=True)
class StoredModel:
    """A model with all that is kept of it. `replaced` is the model to roll back to. The default is model 0."""

    fits: FullAndHoldoutFits = field(default_factory=FullAndHoldoutFits)
    settings: FitSettings = field(default_factory=FitSettings)
    fingerprint: bytes = b""
    replaced: int | None = None


def _model_row(connection: Connection, course: str, number: int, *names: str) -> AnyRow:
    query = select(_c.format, *(_c[name] for name in names)).filter_by(course=course, number=number)
    if (row := connection.execute(query).first()) is None:
        raise CallError(StatusCode.NOT_FOUND, f"The course {course!r} has no model {number}.")
    check_format(row.format, CHANGES)
    return row


def stored_message(connection: Connection, course: str, number: int) -> Model:
    """Return a model as it is stored: whole, or as the items that it lacks of its `base`."""
    return (
        Model.FromString(_model_row(connection, course, number, "model").model) if number else ModelWithWeights().model
    )


def load_message(connection: Connection, course: str, number: int) -> Model:
    stored = stored_message(connection, course, number)
    return revised_model(stored_message(connection, course, stored.base), stored) if stored.base else stored


def load_settings(connection: Connection, course: str, number: int) -> FitSettings:
    return FitSettings.FromString(_model_row(connection, course, number, "settings").settings if number else b"")


def load_fit(connection: Connection, course: str, number: int) -> ModelWithWeights:
    whole = stored_message(connection, course, number).base or number
    weights = _model_row(connection, course, whole, "weights").weights if number else b""
    return ModelWithWeights(load_message(connection, course, number), weights)


def load_model(connection: Connection, course: str, number: int) -> StoredModel:
    if not number:
        return StoredModel()
    stored, holdout = stored_message(connection, course, number), None
    whole = _model_row(connection, course, stored.base or number, "twin", "twin_weights")
    if whole.twin is not None:
        holdout = _without(ModelWithWeights(Model.FromString(whole.twin), whole.twin_weights), stored.removed)
    row = _model_row(connection, course, number, "fingerprint", "replaced")
    fits = FullAndHoldoutFits(load_fit(connection, course, number), holdout)
    return StoredModel(fits, load_settings(connection, course, number), row.fingerprint, row.replaced)


def for_fork(original: StoredModel) -> StoredModel:
    """Return the model for a fork, whose learners are all new to it, and which has nothing to roll back to."""
    return replace(original, fits=FullAndHoldoutFits(original.fits.full), fingerprint=b"", replaced=None)


def without_items(original: StoredModel, items: Collection[str]) -> StoredModel:
    """Return the model with no parameters for these items. If it had any, it is no longer a fit of its log."""
    full, holdout = original.fits.full, original.fits.holdout
    if not any(item.id in items for item in full.model.items):
        return original
    fits = FullAndHoldoutFits(_without(full, items), _without(holdout, items) if holdout else None)
    return replace(original, fits=fits, fingerprint=b"")


def as_changes(connection: Connection, course: str, number: int, items: Collection[str]) -> StoredModel | None:
    """Return what to store for a stored model without these items, or None if it has none of them."""
    gone = {item.id for item in load_message(connection, course, number).items if item.id in items}
    if not gone:
        return None
    stored = stored_message(connection, course, number)
    changes = ModelWithWeights(Model(base=stored.base or number, removed=sorted(gone.union(stored.removed))))
    replaced = _model_row(connection, course, number, "replaced").replaced
    return StoredModel(FullAndHoldoutFits(changes), load_settings(connection, course, number), replaced=replaced)


def _without(fitted: ModelWithWeights, items: Collection[str]) -> ModelWithWeights:
    return replace(fitted, model=revised_model(fitted.model, Model(number=fitted.model.number, removed=items)))


def insert_model(connection: Connection, course: str, number: int, new: StoredModel) -> None:
    full, holdout = new.fits.full, new.fits.holdout
    full.model.number = number
    values = {
        "course": course,
        "number": number,
        "replaced": new.replaced,
        "fingerprint": new.fingerprint,
        "format": CHANGES if full.model.base else FORMAT,
        "settings": new.settings.SerializeToString(),
        "model": full.model.SerializeToString(),
        "weights": full.weights,
        "twin": holdout.model.SerializeToString() if holdout else None,
        "twin_weights": holdout.weights if holdout else None,
    }
    insert_all(connection, models, [values])


def fit_fingerprint(content: Content, log: Log, settings: FitSettings) -> bytes:
    """Return a hash that is equal for fits of the same responses, concepts and methods. The times' part is last."""
    concepts = [content.items[content.item_index[item]].concepts for item in log.item_ids]
    digest = hashlib.sha256(json.dumps([settings.kind, settings.tracer, log.item_ids, concepts]).encode())
    for column in (log.learner, log.item, log.score, log.outcome, log.assisted):
        digest.update(np.ascontiguousarray(column).data)
    return digest.digest() + hashlib.sha256(np.nan_to_num(log.time, nan=np.inf).data).digest()


def is_same_fit(stored: bytes, new: bytes) -> bool:
    """Return whether two fingerprints agree. One from 0.1.0 ends before the times, which its fit did not use."""
    return bool(stored) and new.startswith(stored)
