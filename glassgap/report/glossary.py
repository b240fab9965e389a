"""The terms that the pages use, each in a sentence or two."""

#: How to read each score. The keys are those of ``Diagnostics.estimates``, in the order shown.
SCORES = {
    "roc_auc": (
        "ROC AUC",
        "How often a row with the event gets a higher probability than a row without it. "
        "0.5 is a coin toss and 1 is perfect.",
    ),
    "gini": ("Gini", "Twice the ROC AUC, less one. 0 is a coin toss and 1 is perfect."),
    "ks": (
        "KS",
        "The most by which, at any cut-off, the share of events flagged exceeds the share of "
        "other rows flagged. 1 is perfect.",
    ),
    "brier": ("Brier score", "The mean squared error of the probabilities. 0 is perfect."),
    "calibration_slope": (
        "Calibration slope",
        "1 is right. Below 1 the probabilities are too extreme, and above 1 too timid.",
    ),
    "calibration_intercept": (
        "Calibration intercept",
        "0 is right. Below 0 the probabilities are too high on average, and above 0 too low.",
    ),
    "f1": (
        "F1",
        "The harmonic mean of sensitivity (the share of events flagged) and precision (the share "
        "of flagged rows that are events). 1 is perfect.",
    ),
    "balanced_accuracy": (
        "Balanced accuracy",
        "The share of each class that is predicted rightly, averaged over the classes.",
    ),
    "accuracy": ("Accuracy", "The share of all rows whose class is predicted rightly."),
}

SHAPES = {
    "points table": "Each bin, a range or group of values, gives points, and their total gives "
    "the probability.",
    "scorecard": "Each line that holds gives some points, and their total gives the probability.",
    "decision tree": "A few yes-or-no questions lead each row to its answer.",
    "rule list": "The first rule that holds gives a row its answer.",
}

TERMS = {
    "Black box": "A model too large to read, such as a forest or a neural network. The best one "
    "shows how well this table can be predicted.",
    "White box": "A readable model fitted to the true labels.",
    "Surrogate": "A readable model fitted to the black box's answers.",
    "Fidelity": "How closely a surrogate follows the black box: their agreement on each class that "
    "the black box predicts, averaged over those classes. 100% is a perfect copy.",
    "Size": "The variables of a points table, the leaves of a tree, the rules of a rule list or "
    "the terms of a scorecard.",
    "Conditions": "The tests that a model prints; for a points table, its bins.",
    "Event": "A row of the positive class. A row is flagged if the model predicts that class.",
    "Cut-off": "The probability above which a row is flagged.",
    "Validation": "Scores on parts (folds) of the training rows, each by a model fitted to the "
    "other parts. Every choice rests on these.",
    "Merit": "What winners are chosen by (cv_merit): the validation score, less a small price for "
    "each condition and for ranking rows badly, so that a near tie goes to the simpler, steadier "
    "model. For a surrogate of your own model it starts from fidelity.",
    "Test": "Scores on rows that had no part in fitting or choosing the model that answered them.",
    "Gap": "The black box's test score less the readable model's: what readability costs.",
    "Tolerance": "The largest gap that you accept (--tolerance). It is one-sided: a readable model "
    "may be ahead by any amount.",
    "95% interval": "The range that holds the true figure 95 times in 100, given how few rows "
    "there are.",
}
