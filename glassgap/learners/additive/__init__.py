"""The learners that end as a scorecard, and the search that they share."""
