"""The tests of each cluster."""

import json
from hashlib import sha256

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.spatial.distance import cdist

from .. import __version__, tl
from . import hierarchy
from .comparing import FEWEST, Side, against_the_rest, compare
from .subject import Subject

CACHE = "scclust_tests"
FLAGS = ["empty", "damaged", "doublet"]
RESAMPLES, KEPT, RESAMPLED_CELLS = 5, 0.8, 6000


def summarise(subject: Subject) -> pd.DataFrame:
    """One row for each cluster."""
    table = pd.DataFrame(slow_tests(subject), subject.names).rename_axis("cluster")
    table.insert(0, "cells", subject.labels.value_counts().to_numpy())
    if len(table) > 1:
        groups = subject.clusters
        far = cdist(subject.means, subject.means)
        far += far.max() * (table["cells"] < FEWEST).to_numpy()  # too few to compare with
        nearest = (far + np.diag([np.inf] * len(table))).argmin(axis=1)
        table["relative"] = table.index[nearest]
        table["sides"] = [compare(subject, groups[a], groups[b]) for a, b in enumerate(nearest)]
    flags = subject.adata.obs[FLAGS].assign(flagged=lambda flag: flag.any(axis=1))
    table[list(flags)] = flags.groupby(subject.labels, observed=True).mean().to_numpy()
    if subject.batches is not None:
        counts = pd.crosstab(subject.labels, subject.batches)
        table["batch"] = list(counts.idxmax(axis=1))
        table["batch_share"] = counts.max(axis=1).to_numpy() / table["cells"]
        table["batch_expected"] = (counts.sum() / counts.sum().sum())[table["batch"]].to_numpy()
    return table


def slow_tests(subject: Subject) -> list[dict]:
    """Those of the latest report are kept in ``uns``, so that renaming does not repeat them."""
    keys = fingerprints(subject)
    known = dict(subject.adata.uns.get(CACHE, {}))
    if missing := [code for code, key in enumerate(keys) if key not in known]:
        overlap = stability(subject)
        for code in missing:
            known[keys[code]] = json.dumps([overlap[code], *look_inside(subject, code)])
    subject.adata.uns[CACHE] = {key: known[key] for key in keys}
    return [
        {"stability": mean, "subclusters": _as_sides(groups), "samples": _as_sides(samples)}
        for mean, groups, samples in (json.loads(known[key]) for key in keys)
    ]


def _as_sides(stored: list | None) -> list[Side] | None:
    return None if stored is None else [Side(*fields) for fields in stored]


def fingerprints(subject: Subject) -> list[str]:
    """For each cluster, a hash of its cells and of all else that its tests depend on."""
    batches = [] if subject.batches is None else list(subject.batches)
    setting = repr((__version__, subject.seed, subject.cells.scale, subject.features, batches))
    data = sha256(setting.encode() + subject.points.tobytes() + subject.depth.tobytes()).digest()
    return [sha256(data + group.cells.tobytes()).hexdigest()[:16] for group in subject.clusters]


def recluster(points: np.ndarray, seed: int) -> AnnData:
    """``tl.cluster`` on cells in the embedding, which holds any correction and further modality."""
    part = AnnData(obsm={"points": points}, shape=(len(points), 0))
    tl.cluster(part, use_rep="points", random_state=seed, verbose=False)
    return part


def stability(subject: Subject) -> np.ndarray:
    """Each cluster's mean overlap with its best match in trees of resampled cells."""
    n = len(subject.names)
    testable = (subject.labels.value_counts().to_numpy() >= FEWEST) & (n > 1)
    index = subject.draw(RESAMPLED_CELLS, 100, subject.sample)
    if not testable.any():
        return np.full(n, np.nan)
    rng, best = np.random.default_rng(subject.seed), []
    for turn in range(RESAMPLES):
        chosen = np.sort(rng.choice(index, round(KEPT * len(index)), replace=False))
        part = recluster(subject.points[chosen], turn)
        pairs = part.uns["cluster"]["tree"][["left", "right"]].to_numpy()
        leaf, codes = part.obsm["cluster_fragments"][:, 0], subject.labels.codes[chosen]
        best.append(hierarchy.overlaps(pairs, leaf, codes, n)[:-1].max(axis=0, initial=0))
    return np.where(testable, np.mean(best, axis=0), np.nan)


def look_inside(subject: Subject, code: int) -> tuple[list[Side] | None, list[Side]]:
    """A cluster's subclusters (None if it is too small to tell), and its cells of each sample."""
    rows = subject.sample[inside := subject.codes == code]
    if len(np.unique(subject.points[rows], axis=0)) < 2 * FEWEST:
        return None, []
    labels = recluster(subject.points[rows], subject.seed).obs["cluster"].array
    subclusters = [  # Each of two types has genes of its own. A state or a doublet only adds genes.
        own._replace(clear=own.clear and rest.clear and not (own.batch or rest.batch))
        for own, rest in against_the_rest(subject, inside, labels.codes)
    ]
    batches = np.zeros(len(rows), int) if subject.batches is None else subject.batches.codes[rows]
    return subclusters, [own for own, _ in against_the_rest(subject, inside, batches)]
