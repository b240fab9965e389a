"""The League of Experts and its rule learner, after Vogel et al. (2024)."""

from glassgap.learners.league.estimators import LeagueOfExpertsClassifier, LeagueOfExpertsRegressor
from glassgap.learners.league.rule_loe import RuleLoEClassifier

__all__ = ["LeagueOfExpertsClassifier", "LeagueOfExpertsRegressor", "RuleLoEClassifier"]
