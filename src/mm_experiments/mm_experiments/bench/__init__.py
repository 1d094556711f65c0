"""What `mm bench` measures."""
