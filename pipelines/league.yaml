# The experiments of the League of Experts paper (Vogel et al. 2024). Run it with --metric accuracy.
format_version: 2
judged_on: holdout
bag_folds: false
calibrate_black_boxes: false
synthetic_rows: 5000
entries:
  # The paper has each ensemble with default and with adjusted settings. Ours are tuned instead.
  - {model: random_forest, role: black_box, trials: 2, search_rows: 2000, max_rows: 50000}
  - {model: gradient_boosting, role: black_box, trials: 2, search_rows: 2000}
  - {model: extra_trees, role: black_box, trials: 2, search_rows: 2000, max_rows: 50000}
  - {model: adaboost, role: black_box, trials: 2, search_rows: 2000, max_rows: 50000}
  - name: random_forest_default  # 100 trees of any depth
    model: random_forest
    role: black_box
    trials: 1
    max_rows: 50000
    fixed: {max_trees: 100, tolerance: 1.0e-12, max_features: sqrt, min_samples_leaf: 1}
  - name: gradient_boosting_default  # 100 trees of depth 3
    model: gradient_boosting
    role: black_box
    trials: 1
    fixed: {n_estimators: 100, max_depth: 3, num_leaves: 8, learning_rate: 0.1, min_child_samples: 1, subsample: 1, colsample_bytree: 1}
  - {name: extra_trees_default, model: extra_trees, role: black_box, trials: 1, max_rows: 50000}
  - {name: adaboost_default, model: adaboost, role: black_box, trials: 1, max_rows: 50000}
  - {model: svm, role: black_box, trials: 6, search_rows: 1000, max_rows: 4500}
  - {model: mlp, role: black_box, trials: 2, search_rows: 2000, max_rows: 50000}

  # The table of accuracy against routing features reads loe, loe_auto and every loe_<number>.
  - {model: loe, role: other, trials: 1}
  - {name: loe_plain, model: loe, role: other, variant: plain, trials: 1}
  - {name: loe_auto, model: loe, role: other, trials: 1, fixed: {n_routing_features: auto}}
  - {name: loe_1, model: loe, role: other, trials: 1, fixed: {n_routing_features: 1}}
  - {name: loe_2, model: loe, role: other, trials: 1, fixed: {n_routing_features: 2}}
  - {name: loe_4, model: loe, role: other, trials: 1, fixed: {n_routing_features: 4}}
  - {name: loe_8, model: loe, role: other, trials: 1, fixed: {n_routing_features: 8}}

  # The paper's rule sets have no limit and match partially, so they stay out of the contest.
  - {name: rule_set, model: rule_loe, role: other, trials: 1, fixed: {max_size: null}}
  - {name: rule_set_plain, model: rule_loe, role: other, variant: plain, trials: 1, fixed: {max_size: null}}

  - {model: rule_loe, role: white_box, max_size: 10, trials: 1, max_rows: 20000}
  - {name: rule_loe_plain, model: rule_loe, role: white_box, variant: plain, max_size: 10, trials: 1, max_rows: 20000}
  - {model: tree, role: white_box, max_size: 10, trials: 1, max_rows: 20000}

  # The paper's rivals are not held to RuleLoE's 10 rules: its longest has 25.
  - {name: tree_25, model: tree, role: white_box, max_size: 25, trials: 1, max_rows: 20000}
  - {name: ripper_rarer, model: ripper, role: white_box, max_size: 25, trials: 1, max_rows: 20000, fixed: {rules_for: rarer}}
  - {name: ripper_commoner, model: ripper, role: white_box, max_size: 25, trials: 1, max_rows: 20000, fixed: {rules_for: commoner}}
  - {name: brcg_rarer, model: brcg, role: white_box, max_size: 25, trials: 1, max_rows: 20000, fixed: {rules_for: rarer}}
  - {name: brcg_commoner, model: brcg, role: white_box, max_size: 25, trials: 1, max_rows: 20000, fixed: {rules_for: commoner}}

  - {model: rule_loe, role: surrogate, max_size: 10, trials: 1, max_rows: 8000}
