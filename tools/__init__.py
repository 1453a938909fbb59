"""The project's scripts. Run each from the checkout's root, as `python -m tools.NAME`."""
