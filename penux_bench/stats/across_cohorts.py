"""Compare methods over cohorts. A cohort is one observation, however many patients it has.

Tables are cohorts by methods, with NaN where a method did not run, and higher is better.
"""

import numpy as np
import pandas as pd
from scipy.special import bdtr, stdtr

from penux_bench.stats.intervals import ALPHA, UNDEFINED, Estimate, Spread
from penux_bench.stats.ranking import DIGITS

SIGN_SHARE = 0.1


def _mean_and_spread(differences: np.ndarray) -> tuple[float, Spread | None]:
    known = differences[np.isfinite(differences)].round(DIGITS)
    if len(known) < 2:
        return (float(known[0]) if len(known) else np.nan), None
    return float(known.mean()), Spread(float(known.var(ddof=1)) / len(known), len(known) - 1)


def pooled(differences: np.ndarray | pd.Series) -> Estimate:
    """The plain mean, with Student's interval.

    Unequal variances only make that interval cautious (Bakirov and Székely, 2005), whereas
    weights estimated from a few cohorts make it too narrow.
    """
    mean, spread = _mean_and_spread(np.asarray(differences, float))
    if spread is None:
        return UNDEFINED._replace(value=mean)
    return Estimate(mean, mean - spread.margin(), mean + spread.margin())


def _p_value(differences: np.ndarray) -> float:
    """A few huge losses blind the t test, even to a method that lost in every cohort. So the sign
    test gets a share of the level, by Bonferroni's rule."""
    mean, spread = _mean_and_spread(differences)
    if spread is None or mean == 0:
        return 1.0
    signs = np.sign(differences[np.isfinite(differences)].round(DIGITS)) * np.sign(mean)
    by_signs = 2 * bdtr(np.count_nonzero(signs < 0), np.count_nonzero(signs), 0.5)
    if spread.vanishes:
        # A coarse metric can repeat a difference by chance, so only the signs are evidence.
        return float(by_signs)
    by_means = 2 * stdtr(spread.df, -abs(mean) / np.sqrt(spread.variance))
    return float(min(by_means / (1 - SIGN_SHARE), by_signs / SIGN_SHARE, 1))


def directions(differences: np.ndarray) -> np.ndarray:
    """For each column of paired differences: 1 or -1 if it clearly is not zero, otherwise 0.

    Holm's method keeps the chance of any false call, over all the columns, at ALPHA.
    """
    p = np.array([_p_value(column) for column in differences.T])
    tested = np.count_nonzero(np.isfinite(differences).sum(axis=0) > 1)
    found = np.zeros(len(p), int)
    for place, at in enumerate(np.argsort(p)[:tested]):
        if p[at] > ALPHA / (tested - place):
            break
        found[at] = np.sign(np.nanmean(differences[:, at]))
    return found


def verdicts(merits: pd.DataFrame) -> pd.DataFrame:
    """1 where the row's method is clearly better than the column's, -1 if worse, otherwise 0.

    Every pair is in the family, since the leader is only known afterwards.
    """
    # Methods that agree everywhere are one method, and should not cost the others power.
    kind = pd.factorize(np.array([c.tobytes() for c in merits.to_numpy().round(DIGITS).T], object))[
        0
    ]
    distinct = merits.to_numpy()[:, np.unique(kind, return_index=True)[1]]
    first, second = np.triu_indices(distinct.shape[1], 1)
    signs = np.zeros((distinct.shape[1],) * 2, int)
    signs[first, second] = directions(distinct[:, first] - distinct[:, second])
    return pd.DataFrame((signs - signs.T)[np.ix_(kind, kind)], merits.columns, merits.columns)


def _head_to_head(merits: np.ndarray) -> np.ndarray:
    """How often the row's method beat the column's where both ran. A tie is half a win."""
    signs = np.sign((merits[:, :, None] - merits[:, None, :]).round(DIGITS))
    with np.errstate(invalid="ignore"):
        edge = np.nansum(signs, axis=0) / np.isfinite(signs).sum(axis=0) / 2
    # Two that never met are judged by the rivals that they have in common.
    through = edge[:, None, :] - edge[None, :, :]
    inferred = np.nansum(through, axis=2) / np.maximum(np.isfinite(through).sum(axis=2), 1)
    return 0.5 + np.where(np.isnan(edge), inferred.clip(-0.5, 0.5), edge)


def mean_ranks(merits: pd.DataFrame) -> pd.DataFrame:
    """Each method's `cohorts`, `mean_rank` and `win_rate`.

    The rank is 1 plus, for each rival, the share of their common cohorts that the rival won. With
    no gaps that is the usual mean rank. With gaps, a small field does not flatter it.
    """
    merits = merits.dropna(axis=1, how="all")
    rivals = merits.shape[1] - 1
    wins = _head_to_head(merits.to_numpy(float)).sum(axis=1) - 0.5
    columns = {"mean_rank": 1 + rivals - wins, "win_rate": wins / rivals if rivals else np.nan}
    return pd.DataFrame({"cohorts": merits.count(), **columns}, merits.columns)
