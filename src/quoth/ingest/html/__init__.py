"""Built HTML to CommonMark."""
