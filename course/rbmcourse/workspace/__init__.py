"""What a student is given: a workspace, a handout, and JupyterLab opened on them."""
