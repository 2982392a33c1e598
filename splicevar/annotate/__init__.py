"""From a stream of records to the same records with scores."""
