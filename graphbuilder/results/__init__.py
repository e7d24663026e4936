"""What a finished run can tell: diagnoses, charts, what it learned, comparisons and a report."""
