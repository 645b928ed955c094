"""Each page is a function from a yard, a view and the catalogue to its template's values."""
