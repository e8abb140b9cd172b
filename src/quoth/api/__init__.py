"""Live APIs: choosing operations, and calling them without ever changing anything."""
