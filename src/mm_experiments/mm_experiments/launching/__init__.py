"""What the launch files start. Only `actions.py` imports launch, and nothing here needs mm's libraries."""
