"""A student's workspace: filling it, updating it, and opening JupyterLab on it."""
