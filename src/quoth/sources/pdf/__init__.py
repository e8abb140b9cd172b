"""PDF to CommonMark. Only `lines` needs the extra `pdf`."""
