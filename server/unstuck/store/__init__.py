"""What is kept on disk. Several servers may share these files."""
