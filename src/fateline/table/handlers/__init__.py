"""One function for each route of the catalog, under the route's name."""
