"""What may have gone wrong unnoticed."""
