"""Derive the columns of a cohort's images: once for each image, and on every core."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed, parallel_config
from rich.console import Console
from threadpoolctl import threadpool_limits

from penux_bench.data.cohort import Cohort, Scans
from penux_bench.data.images import Image
from penux_bench.digests import digest
from penux_bench.errors import InputError, describe
from penux_bench.execute.process import let_grow
from penux_bench.execute.progress import Progress
from penux_bench.execute.stored_results import StoredResults
from penux_bench.model.checkpoints import load_checkpoint
from penux_bench.model.pipeline import Pipeline
from penux_bench.plan.plan import Plan
from penux_bench.plugin_api.extractor import Extractor, Weights
from penux_bench.plugin_api.model import Model

CHUNK = 32
SECONDS_WORTH_A_WORKER = 1.5
IDLE_SECONDS = 60


def read_all(extractor: Extractor, images: Sequence[Image]) -> dict[str, np.ndarray]:
    return {image.key: extractor.read(image.files, **extractor.options) for image in images}


def one_each(items: Iterable[object]) -> np.ndarray:
    return np.fromiter(items, object)


def scans_of(extractor: Extractor, checkpoint: Weights | None, images: np.ndarray) -> Scans:
    read = read_all(extractor, [image for image in images if image])
    return Scans(one_each(image and read[image.key] for image in images), checkpoint)


def _extract(
    extractor: Extractor, checkpoint: Weights | None, images: Sequence[Image]
) -> np.ndarray:
    with threadpool_limits(1):
        read = read_all(extractor, images).values()
        values = np.array([extractor.extract(image, checkpoint) for image in read], float)
    return np.where(np.isfinite(values), values, np.nan)


def derive(
    extractor: Extractor,
    checkpoint: Weights | None,
    images: Sequence[Image],
    jobs: int,
    known: dict[str, np.ndarray],
    on_image: Callable[[str], None] = lambda key: None,
) -> np.ndarray:
    """One row for each image. `known` has those that need no work, and gains the others."""
    waiting = list({image.key: image for image in images if image.key not in known}.values())
    chunks = [waiting[start : start + CHUNK] for start in range(0, len(waiting), CHUNK)]
    worth = int(len(waiting) * extractor.cost / 1000 / SECONDS_WORTH_A_WORKER)
    workers = min(jobs, len(chunks)) if worth > 1 else 1
    with parallel_config(
        "loky", inner_max_num_threads=1, idle_worker_timeout=IDLE_SECONDS, initializer=let_grow
    ):
        results = Parallel(workers, return_as="generator")(
            delayed(_extract)(extractor, checkpoint, chunk) for chunk in chunks
        )
        for chunk, values in zip(chunks, results, strict=True):
            for image, row in zip(chunk, values, strict=True):
                known[image.key] = row
                on_image(image.key)
    return np.array([known[image.key] for image in images])


def with_checkpoints(plan: Plan, console: Console) -> Plan:
    """The plan with the weights of its extractors and its models."""
    folder = plan.experiment.weights and plan.experiment.weights.expanduser()
    models = {pipeline.model.name: pipeline.model for pipeline in plan.runnable}.values()
    owners: list[Extractor | Model] = [*plan.extractors.values(), *models]
    for owner in owners:
        if not (find := owner.checkpoint if isinstance(owner, Model) else owner.weights):
            continue
        try:
            plan = _with(plan, owner, load_checkpoint(find(folder)))
        except InputError:
            raise
        except Exception as error:
            plan = _without(plan, owner, error, console)
    return plan


def _with(plan: Plan, owner: Extractor | Model, weights: Weights) -> Plan:
    if isinstance(owner, Extractor):
        return replace(plan, checkpoints={**plan.checkpoints, owner.name: weights})
    given = {pipeline.name: pipeline.given(weights) for pipeline in _users(plan, owner)}
    return replace(plan, pipelines=plan.pipelines | given)


def _users(plan: Plan, owner: Extractor | Model) -> list[Pipeline]:
    if isinstance(owner, Extractor):
        return [p for p in plan.runnable if owner.name in plan.extractors_of(p)]
    return [p for p in plan.runnable if p.model.name == owner.name]


def with_features(plan: Plan, cache: StoredResults, console: Console) -> Plan:
    """The plan with its derived columns filled in, and with the images that models train on."""
    cohorts = [plan.cohort, *plan.holdouts.values()]
    images, X = [i for c in cohorts for i in c.images], np.vstack([c.X for c in cohorts])
    with closing(Progress(plan.extraction_seconds, console, "Measuring images")) as progress:
        for name in plan.extractors_of_columns:
            try:
                X[:, plan.cohort.derived_by(name)] = _cached(plan, name, images, cache, progress)
            except (InputError, OSError):
                raise
            except Exception as error:
                plan = _without(plan, plan.extractors[name], error, console)
    parts = np.split(X, np.cumsum([len(cohort.y) for cohort in cohorts])[:-1])
    trained_on = sorted({p.model.images for p in plan.runnable if p.model.images})

    def filled(cohort: Cohort, X: np.ndarray) -> Cohort:
        scans = {
            name: scans_of(plan.extractors[name], plan.checkpoints.get(name), cohort.images)
            for name in trained_on
        }
        return replace(cohort, X=X, scans=scans)

    cohort, *held = map(filled, cohorts, parts)
    return replace(plan, cohort=cohort, holdouts=dict(zip(plan.holdouts, held, strict=True)))


def _cached(
    plan: Plan, name: str, images: list[Image], cache: StoredResults, progress: Progress
) -> np.ndarray:
    extractor, made_by = plan.extractors[name], plan.extractor_key(name)
    stored = ((image.key, cache.load(digest(made_by, image.key))) for image in images)
    known = {key: result["values"] for key, result in stored if result}
    progress.skip(len(known) * extractor.cost / 1000)

    def keep(key: str) -> None:
        cache.save(digest(made_by, key), {"values": known[key]})
        progress.advance(extractor.cost / 1000)

    return derive(extractor, plan.checkpoints.get(name), images, plan.jobs, known, keep)


def _without(plan: Plan, owner: Extractor | Model, error: Exception, console: Console) -> Plan:
    """A broken extractor, or a model with no weights, costs only its own pipelines."""
    reason = f"{owner.name} is not available: {describe(error)}"
    lost = {pipeline.name: reason for pipeline in _users(plan, owner)}
    plan = replace(plan, skipped=plan.skipped | lost)
    if isinstance(owner, Extractor) and not any(map(plan.extractors_of, plan.runnable)):
        raise InputError(f"No pipeline with images can run. {reason}") from error
    if not plan.runnable:
        raise InputError(f"No pipeline can run. {reason}") from error
    console.print(f"Skipping {len(lost)} pipelines, since {reason}", markup=False, soft_wrap=True)
    return plan
