"""The web app: parse the request, have a worker call the library, answer."""
