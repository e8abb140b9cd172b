"""Which operations a question needs, and whether it asks for data, a change or an explanation."""
