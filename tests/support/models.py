"""Downloads and converts the pinned models, which the first test to need each would otherwise wait for."""

from concurrent.futures import ThreadPoolExecutor

from quoth.models.encoders.files import converted, pins

if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: converted(name, None), pins()))
