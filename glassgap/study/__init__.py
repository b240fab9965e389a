"""Selection: folds, tuning, distillation and winners. It sees no test row, and knows no store."""
