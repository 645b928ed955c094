"""A load: read and parse everything with the store free, then merge it in one transaction."""
