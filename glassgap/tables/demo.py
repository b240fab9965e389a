"""A made-up table of loans, with categories and blanks, to try glassgap on."""

import numpy as np
import pandas as pd

TARGET = "default"
NOTICE = "These loans are made up: no row is a real person."

#: Each level's share of the rows, and what it adds to the log-odds of default.
_CATEGORIES = {
    "housing": {
        "own": (0.2, -0.6),
        "mortgage": (0.4, -0.2),
        "rent": (0.33, 0.5),
        "family": (0.07, 0.4),
    },
    "purpose": {
        "car": (0.3, -0.3),
        "home improvement": (0.2, -0.3),
        "debt consolidation": (0.3, 0.4),
        "education": (0.1, 0.0),
        "small business": (0.1, 0.9),
    },
    "region": {"north": (0.3, 0.0), "east": (0.2, 0.0), "south": (0.3, 0.0), "west": (0.2, 0.0)},
}


def made_up_loans(rows: int = 6000, seed: int = 0) -> pd.DataFrame:
    """Return loans whose risk of ``default`` is mostly a sum of one effect for each column.

    Parameters
    ----------
    rows : int
    seed : int
        The same seed gives the same table.

    Examples
    --------
    >>> made_up_loans().shape
    (6000, 12)
    """
    random = np.random.default_rng(seed)
    age = np.clip(21 + random.gamma(3.5, 6, rows), 21, 80).round()
    income = np.round(random.lognormal(10.5 + 0.006 * (age - 21), 0.45), -2)
    amount = np.clip(np.round(income * random.lognormal(-1.4, 0.55, rows), -2), 1000, 60000)
    debt_ratio = random.beta(3, 6, rows).round(2)
    years_employed = np.minimum(random.exponential(7, rows), age - 18).round()
    late_payments = random.poisson(random.gamma(0.6, 0.6 + 1.2 * debt_ratio))
    inquiries = random.poisson(1.3, rows)
    log_odds = (
        -2.7
        + 4.5 * np.clip(debt_ratio - 0.25, 0, 0.4)
        + 0.8 * np.minimum(late_payments, 3)
        - 0.9 * np.log(income / 45000)
        - 0.11 * np.minimum(years_employed - 5, 5)
        + 0.25 * np.minimum(inquiries - 1, 3)
        + 0.3 * ((debt_ratio > 0.5) & (late_payments > 0))
    )
    categories = {}
    for name, levels in _CATEGORIES.items():
        shares, effects = np.transpose(list(levels.values()))
        drawn = random.choice(len(levels), rows, p=shares)
        categories[name], log_odds = np.array(list(levels))[drawn], log_odds + effects[drawn]

    def with_blanks(values: np.ndarray, share: float) -> pd.Series:
        return pd.Series(values).mask(random.random(rows) < share)

    return pd.DataFrame(
        {
            "loan_id": [f"L{number:05}" for number in range(1, rows + 1)],
            "age": age.astype(int),
            "income": with_blanks(income, 0.06).astype("Int64"),
            "amount": amount.astype(int),
            "debt_ratio": debt_ratio,
            "years_employed": with_blanks(years_employed, 0.08).astype("Int64"),
            "late_payments": late_payments,
            "inquiries": inquiries,
            **categories,
            "housing": with_blanks(categories["housing"], 0.03),
            TARGET: np.where(random.logistic(size=rows) < log_odds, "yes", "no"),
        }
    )
