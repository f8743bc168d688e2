"""From measurements to a few numbers for each cell: what methods, landmarks and reports share."""
