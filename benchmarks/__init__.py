"""Commands that regenerate the figures in the docs. Run them from the top of the checkout."""
