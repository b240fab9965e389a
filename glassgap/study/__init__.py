"""Split, tune, distil and choose: tasks in, plain records out. Nothing here knows MLflow."""
