"""Each page is a function from a `Yard` and a `View` to the values that its template shows."""
