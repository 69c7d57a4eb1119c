"""What every other package needs: records, errors, wording, files, and the list of what the product offers."""

__version__ = "1.0.0"
