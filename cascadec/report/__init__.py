"""The self-contained HTML reports of training and of evaluation."""
