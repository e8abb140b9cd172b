"""When Quoth has asked something: the state that remembers it, and the reading of the reply."""
