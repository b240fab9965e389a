"""What pymfe's codes for dataset properties stand for."""

MEANINGS = {
    # General
    "attr_to_inst": "columns per row",
    "freq_class": "mean share of a class",
    "inst_to_attr": "rows per column",
    "nr_attr": "number of columns",
    "nr_bin": "number of binary columns",
    "nr_class": "number of classes",
    "nr_inst": "number of rows",
    # Statistical
    "can_cor": "canonical correlation with the class",
    "cor": "correlation between columns",
    "cov": "covariance between columns",
    "eigenvalues": "mean eigenvalue of the covariance",
    "g_mean": "geometric mean of a column",
    "gravity": "distance between class centres",
    "h_mean": "harmonic mean of a column",
    "iq_range": "interquartile range of a column",
    "kurtosis": "kurtosis of a column",
    "lh_trace": "class separation by Lawley-Hotelling trace",
    "mad": "median absolute deviation of a column",
    "mean": "mean of a column",
    "median": "median of a column",
    "nr_cor_attr": "highly correlated pairs of columns",
    "nr_disc": "number of discriminant functions",
    "nr_norm": "number of normally distributed columns",
    "nr_outliers": "number of columns with outliers",
    "p_trace": "class separation by Pillai's trace",
    "roy_root": "class separation by Roy's largest root",
    "sd": "standard deviation of a column",
    "sd_ratio": "inequality of the classes' covariances",
    "skewness": "skewness of a column",
    "sparsity": "discreteness of a column",
    "t_mean": "trimmed mean of a column",
    "var": "variance of a column",
    "w_lambda": "class overlap by Wilks' lambda",
    # Information theory
    "attr_ent": "entropy of a column",
    "class_ent": "entropy of the class",
    "eq_num_attr": "columns needed to tell the class",
    "joint_ent": "joint entropy of a column and the class",
    "mut_inf": "a column's information about the class",
    "ns_ratio": "noise-to-signal ratio",
    # Complexity (Lorena et al. 2019)
    "c1": "class balance",
    "c2": "class imbalance",
    "cls_coef": "lack of clusters among neighbours",
    "density": "sparseness of the graph of neighbours",
    "f1": "class overlap by Fisher's ratio per column",
    "f1v": "class overlap along the best direction",
    "f2": "volume of the region where classes overlap",
    "f3": "rows that the best column cannot separate",
    "f4": "rows that all columns cannot separate",
    "hubs": "lack of hubs among neighbours",
    "l1": "size of a linear classifier's errors",
    "l2": "error rate of a linear classifier",
    "l3": "linear error rate on interpolated rows",
    "lsc": "nearness of the other class",
    "n1": "share of rows on the class border",
    "n2": "distance within over between classes",
    "n3": "nearest-neighbour error rate",
    "n4": "nearest-neighbour error on interpolated rows",
    "t1": "spheres needed to cover the classes",
    "t2": "columns per row",
    "t3": "principal components per row",
    "t4": "principal components per column",
}


def meaning(code: str) -> str:
    return MEANINGS.get(code, code)


def described(code: str) -> str:
    """Name a property in words, with the code that the tables and the paper use.

    Examples
    --------
    >>> described("n3")
    'nearest-neighbour error rate (n3)'
    """
    return f"{MEANINGS[code]} ({code})" if code in MEANINGS else code
