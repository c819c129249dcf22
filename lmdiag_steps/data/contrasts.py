"""How a factor becomes design columns: R's treatment and polynomial contrasts."""

from functools import lru_cache

import numpy as np

from lmdiag_steps.stats.blocks import Floats

MOST_ORDERED_LEVELS = 95


def polynomial_suffixes(n_levels: int) -> list[str]:
    return [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, n_levels))][: n_levels - 1]


@lru_cache(maxsize=MOST_ORDERED_LEVELS)
def polynomial_contrasts(n_levels: int) -> Floats:
    """Orthonormal polynomials on equally spaced points, a row for each level.

    They are the eigenvectors of their own recurrence (Golub and Welsch, 1969, Math. Comp. 23, 221-230), which stays
    accurate at degrees where orthogonalizing the powers does not.
    """
    degree = np.arange(1, n_levels)
    recurrence = np.diag(degree * np.sqrt((n_levels**2 - degree**2) / (4 * degree**2 - 1)), -1)
    vectors = np.linalg.eigh(recurrence).eigenvectors
    contrasts = (vectors[1:] * np.sign(vectors[0])).T
    # Exact symmetry makes an odd polynomial exactly 0 at the middle level, so that empty cells show as aliased.
    return (contrasts + contrasts[::-1] * (-1.0) ** degree) / 2
