"""What every layer uses: errors, settings, storage and small statistics."""
