"""The static build: the widget and a word index, as files to publish beside a site."""
