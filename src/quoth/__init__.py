"""An assistant for a product's docs and HTTP API."""
